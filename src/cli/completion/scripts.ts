/**
 * Each script only passes the line to `klique complete` and shows the answer, so none can fall behind the program.
 * The answer has one name a line, with its description after a tab. Exit status 3 means that a file is wanted.
 */
export const WANTS_FILE = 3;

export const SCRIPTS = {
  bash: `_klique() {
  local names name
  COMPREPLY=()
  names=$(command klique complete bash -- "\${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
  # bash 3 has no compopt, and offers files whenever nothing else fits.
  [ $? -eq ${WANTS_FILE} ] || compopt +o default 2>/dev/null
  while IFS= read -r name; do
    if [ -n "$name" ]; then COMPREPLY+=("$name"); fi
  done <<<"$names"
}
complete -o default -F _klique klique kq`,

  zsh: `#compdef klique kq
_klique() {
  local answer line
  local -a names
  answer=$(command klique complete zsh -- "\${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)
  if (( $? == ${WANTS_FILE} )); then
    compset -P '--[^=]##='
    _files
    return
  fi
  for line in \${(f)answer}; do
    line=\${\${line//\\\\/\\\\\\\\}//:/\\\\:}
    names+=("\${\${line%$'\\t'}/$'\\t'/:}")
  done
  _describe klique names
}
if [[ $funcstack[1] == _klique ]]; then _klique "$@"; else compdef _klique klique kq; fi`,

  fish: `function __klique
    command klique complete fish -- (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
    if test $status -eq ${WANTS_FILE}
        __fish_complete_path (commandline --current-token --cut-at-cursor)
    end
end
complete --command klique --no-files --arguments '(__klique)'
complete --command kq --no-files --arguments '(__klique)'`,
};

export type Shell = keyof typeof SCRIPTS;
