import { Home } from '../store/home.ts';
import type { PaneRef } from './commands/dialog.ts';
import type { Context } from './context.ts';
import type { FarClient } from './far/far-client.ts';
import { farOwner } from './far/owner.ts';
import { BRIEF_MS, refreshFarRuns } from './far/reach.ts';
import { Project } from './project.ts';
import type { DeliveryRef } from './views/subject.ts';

// Each part is loaded only when a method needs it, since loading is most of a command's time.
const snapshots = () => import('./views/snapshot.ts');
const changes = () => import('./views/changes.ts');
const panes = () => import('./views/panes.ts');
const instanceViews = () => import('./views/instances.ts');
const plans = () => import('./plans.ts');
const runs = () => import('./commands/runs.ts');
const queue = () => import('./commands/queue.ts');
const instances = () => import('./commands/instances.ts');
const reviews = () => import('./commands/review.ts');
const planner = () => import('./commands/planner.ts');
const init = () => import('./commands/init.ts');
const clean = () => import('./commands/clean.ts');
const recover = () => import('./commands/recover.ts');

type Loader<First, Args extends unknown[], Result> = () => Promise<(first: First, ...args: Args) => Result>;

/**
 * All that a person can see and do, for one folder. Its methods take and give ids and plain JSON, except that
 * `subscribe`, `watchHome`, `follow`, `patch` and `draftPlan` give a stream to read. Reading needs no engine and changes nothing.
 */
export class Client {
  onWait: Context['onWait'];
  private readonly context: Context;
  private project: Project | undefined;
  private refreshed: Promise<void> | undefined;

  constructor(private readonly options: Omit<Context, 'home'> & { home: string }) {
    this.context = {
      home: new Home(options.home),
      env: options.env,
      onWait: (text) => this.onWait?.(text),
      get folder() {
        return options.folder;
      },
    };
  }

  /** The same person's client for another folder. */
  at(folder: string): Client {
    return new Client({ home: this.options.home, env: this.options.env, folder });
  }

  /** The same client, but one that gives its environment to no run. */
  withoutEnvironment(): Client {
    return new Client({ home: this.options.home, env: null, folder: this.options.folder });
  }

  // Every repository
  everything = this.anywhere(async () => (await import('./views/everything.ts')).readEverything);
  runById = this.anywhere(async () => (await import('./views/everything.ts')).readRunById);
  watchHome = this.anywhere(async () => (await import('./views/home-watch.ts')).watchHome);
  requireRightToSteer = this.anywhere(async () => (await runs()).requireRightToSteer);
  webUrl = this.anywhere(async () => (await import('./commands/web-url.ts')).readWebUrl);

  // The repository as a whole
  repo = this.inRepo(async () => (project) => project.repo);
  snapshot = this.inRepo(async () => (await snapshots()).readSnapshot);
  subscribe = this.inRepo(async () => (await import('./views/subscription.ts')).subscribe);
  status = this.upToDate(this.inRepo(async () => (await import('./commands/status.ts')).readStatus));
  planChoices = this.inRepo(async () => (await snapshots()).planChoices);
  repoChoices = this.inRepo(async () => (await snapshots()).repoChoices);

  // From what a person types to ids. A plan's id is its absolute path.
  findPlanToRun = this.upToDate(this.inRepo(async () => (await plans()).planToRun));
  findRun = this.upToDate(this.inRepo(async () => (project, typed: string | undefined) => project.pickRun(typed).plan));
  findRunOfTask = this.upToDate(this.inRepo(async () => (await runs()).findRunOfTask));
  findRunsToHalt = this.upToDate(this.inRepo(async () => (await runs()).findRunsToHalt));
  findRunToMaintain = this.upToDate(this.inRepo(async () => (await runs()).findRunToMaintain));
  findQuestion = this.anywhere(async () => (await import('./commands/find-question.ts')).findQuestion);
  findRef = this.upToDate(this.inRepo(async () => (await import('./views/subject.ts')).findRef));
  findDelivery = this.upToDate(this.inRepo(async () => (await import('./views/subject.ts')).findDeliveryRef));
  findInstance = this.inRepo(async () => (await instanceViews()).findInstance);
  requireInstance = this.inRepo(async () => (await instanceViews()).requireInstance);
  names = this.anywhere(async () => (await import('./commands/completion.ts')).listNames);

  // A task or an instance, by its `Ref`

  details = this.ofOwner(
    async () => (await import('./views/evidence.ts')).readDetails,
    (far, args) => far.view('details', args),
  );
  diff = this.ofOwner(
    async () => (await changes()).readDiff,
    (far, args) => far.view('diff', args),
  );
  change = this.ofOwner(
    async () => (await changes()).readChange,
    (far, args) => far.view('change', args),
  );
  tree = this.ofOwner(
    async () => (await changes()).readTree,
    (far, args) => far.view('tree', args),
  );
  deliveryDetails = this.inRepo(async () => (await import('./views/evidence.ts')).readDeliveryDetails);
  pane = this.ofOwner(
    async () => (await import('./commands/dialog.ts')).readPane,
    (far, args) => far.view('pane', args),
  );
  pressKey = this.ofOwner(
    async () => (await import('./commands/dialog.ts')).pressKey,
    (far, args) => far.view('pressKey', args),
  );
  patch = this.ofOwner(
    async () => (await changes()).streamPatch,
    async (far, [stat]) => far.patch(stat),
  );
  commits = this.ofOwner(
    async () => (await changes()).readCommits,
    (far, args) => far.view('commits', args),
  );
  screen = this.ofOwner(
    async () => (await panes()).readScreen,
    (far, args) => far.view('screen', args),
  );
  liveCheck = this.ofOwner(
    async () => (await import('./views/evidence.ts')).readLiveCheck,
    (far, args) => far.view('liveCheck', args),
  );
  prepareAttach = this.ofOwner(
    async () => (await panes()).prepareAttach,
    (far, args) => far.view('prepareAttach', args),
  );
  attach = this.ofOwner(
    async () => (await panes()).attach,
    (far) => far.attach(),
  );

  // Runs
  act = this.inRepo(async () => (await runs()).act);
  send = this.inRepo(async () => (await runs()).send);
  placeRun = this.inRepo(async () => (await import('./far/place-run.ts')).placeRun);
  follow = this.inRepo(async () => (await runs()).follow);
  previewRun = this.inRepo(async () => (await import('./commands/preview.ts')).previewRun);
  prepareDo = this.inRepo(async () => (await import('./commands/do.ts')).prepareDo);
  dropUnusedPlan = this.inRepo(async () => (await import('./commands/do.ts')).dropUnusedPlan);
  ciGaps = this.inRepo(async () => (await runs()).readCiGaps);
  notes = this.inRepo(async () => (await runs()).readNotes);
  history = this.upToDate(this.inRepo(async () => (await import('./views/evidence.ts')).readHistory));
  graph = this.inRepo(async () => (await import('./views/graph.ts')).readGraph);
  gain = this.inRepo(async () => (await import('./views/recent-gain.ts')).readGain);
  summary = this.upToDate(this.inRepo(async () => (await import('./summary/one-run.ts')).readSummary));
  summaryOfAll = this.upToDate(this.anywhere(async () => (await import('./summary/all-runs.ts')).readAllRuns));

  // The queue. A `run` command with `queue` adds to it.
  queue = this.upToDate(this.inRepo(async () => (await queue()).readQueue));
  findPlanBefore = this.inRepo(async () => (await queue()).findPlanBefore);
  removeFromQueue = this.inRepo(async () => (await queue()).removeFromQueue);

  // Ad-hoc instances
  instanceChoices = this.inRepo(async () => (await instances()).instanceChoices);
  branches = this.inRepo(async () => (await instances()).listBranches);
  pushTarget = this.inRepo(async () => (await instances()).pushTarget);
  createInstance = this.inRepo(async () => (await instances()).createInstance);
  steerInstance = this.inRepo(async () => (await instances()).steerInstance);
  reviveInstances = this.inRepo(async () => (await instances()).reviveInstances);

  // Reviews of work that was made elsewhere, by an instance's id or title, or by a branch
  startReview = this.inRepo(async () => (await reviews()).startReview);
  followReview = this.inRepo(async () => (await reviews()).followReview);
  latestReview = this.inRepo(async () => (await reviews()).readReview);
  requireReview = this.inRepo(async () => (await reviews()).requireReview);
  reviewOfPlan = this.inRepo(async () => (await reviews()).reviewOfPlan);
  requireRecipient = this.inRepo(async () => (await reviews()).requireRecipient);
  sendFindings = this.inRepo(async () => (await reviews()).sendFindings);

  // Plans
  listPlans = this.anywhere(async () => (await plans()).listPlans);
  readPlan = this.anywhere(async () => (await plans()).readPlan);
  checkPlan = this.anywhere(async () => (await import('./commands/plan-check.ts')).checkPlanFile);
  preparePlan = this.inRepo(async () => (await import('./commands/plan-new.ts')).preparePlan);
  prepareRevision = this.inRepo(async () => (await import('./commands/plan-revise.ts')).prepareRevision);
  draftPlan = this.inRepo(async () => (await planner()).draftPlan);
  planners = this.inRepo(async () => (await import('./views/planners.ts')).plannerViews);
  plannerScreen = this.inRepo(async () => (await panes()).readPlannerScreen);
  findPlanner = this.inRepo(async () => (await planner()).findPlanner);
  followPlanner = this.inRepo(async () => (await planner()).followPlanner);
  stopPlanner = this.inRepo(async () => (await planner()).stopPlanner);
  hasOnlyPlanners = this.inRepo(async () => (await planner()).hasOnlyPlanners);
  attachPlanner = this.inRepo(async () => (await planner()).attachPlanner);

  // Set-up and upkeep
  inspectProject = this.inRepo(async () => (await init()).inspectProject);
  inspectSandbox = this.inRepo(async () => (await init()).inspectSandbox);
  findWaits = this.inRepo(async () => (await init()).findWaits);
  writeConfig = this.inRepo(async () => (await init()).writeConfig);
  doctor = this.anywhere(async () => (await import('./commands/doctor.ts')).diagnose);
  surveyDisk = this.anywhere(async () => (await clean()).survey);
  clean = this.anywhere(async () => (await clean()).remove);
  savedWork = this.inRepo(async () => (await recover()).savedWork);
  recoverWork = this.inRepo(async () => (await recover()).recoverWork);
  recoverState = this.anywhere(async () => (await recover()).recoverState);
  stopEngine = this.anywhere(async () => (await runs()).stopEngine);

  /** Makes a method that fails outside a repository, and that sees the state as it is saved now. */
  private inRepo<Args extends unknown[], Result>(load: Loader<Project, Args, Result>) {
    return async (...args: Args): Promise<Awaited<Result>> => {
      this.project ??= await Project.open(this.context);
      return await (await load())(this.project.refresh(), ...args);
    };
  }

  /** Makes a method about a task or a delivery, which the site of a far run answers in `there`. */
  private ofOwner<R extends PaneRef | DeliveryRef, Args extends unknown[], Result>(
    load: Loader<Project, [R, ...Args], Result>,
    there: (far: FarClient, args: Args) => Promise<NoInfer<Awaited<Result>>>,
  ) {
    return this.inRepo(async () => async (project, ref: R, ...args: Args): Promise<Awaited<Result>> => {
      const far = await farOwner(project, ref);
      return far ? await there(far, args) : await (await load())(project, ref, ...args);
    });
  }

  /** Makes a method with which a command begins. The first of them has the copies of the far runs brought up to date. */
  private upToDate<Args extends unknown[], Result>(method: (...args: Args) => Promise<Result>) {
    return async (...args: Args): Promise<Result> => {
      this.refreshed ??= refreshFarRuns(this.context, BRIEF_MS);
      await this.refreshed;
      return method(...args);
    };
  }

  private anywhere<Args extends unknown[], Result>(load: Loader<Context, Args, Result>) {
    return async (...args: Args): Promise<Awaited<Result>> => await (await load())(this.context, ...args);
  }
}
