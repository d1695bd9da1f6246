"""Every Python that a check starts loads this. It waits for pytest or unittest to be imported, and otherwise does nothing."""
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


class ImportWatcher(object):
    """Finds no module itself. It has `python-records.py` patch a runner once that is loaded."""

    waiting = {"_pytest.config": "patch_pytest", "unittest": "patch_unittest"}
    is_finding = False

    def find_spec(self, name, path=None, target=None):
        if name not in self.waiting or self.is_finding:
            return None
        from importlib.util import find_spec

        self.is_finding = True
        try:
            spec = find_spec(name)
        finally:
            self.is_finding = False
        # A loader that is shared between modules, as for a zip file, is left alone.
        if spec is None or getattr(spec.loader, "name", None) != name:
            return None
        load = spec.loader.exec_module

        def load_and_patch(module):
            del spec.loader.exec_module
            load(module)
            try:
                getattr(records(), self.waiting.pop(name))(module)
            except Exception:
                pass  # The names are lost, and the tests go on.

        spec.loader.exec_module = load_and_patch
        return spec


def records(loaded=[]):
    if not loaded:
        from importlib.util import module_from_spec, spec_from_file_location

        spec = spec_from_file_location("klique_records", os.path.join(HERE, "..", "python-records.py"))
        loaded.append(module_from_spec(spec))
        spec.loader.exec_module(loaded[0])
    return loaded[0]


def load_the_hidden_one():
    """The project or the system may have a sitecustomize of its own, further along the path."""
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != os.path.realpath(HERE)]
if sys.version_info >= (3, 6) and os.environ.get("KLIQUE_TEST_RECORDS"):
    sys.meta_path.insert(0, ImportWatcher())
load_the_hidden_one()
