import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { InputError, type TolerateError, ToolError } from '../../diagnostics/failure.js';
import type { FormName } from '../../forms/name.js';
import type { Change } from '../../io/files.js';
import type { FileChange } from '../../io/writer.js';
import { hasFolder, routeOf } from '../../routes/index.js';
import type { Target } from '../../spec/model.js';
import { nameOfTarget } from '../jobs.js';
import type { Row } from '../judge/rows.js';
import { Run } from '../run.js';

/** One way to place a target: a form, with or without the edits that wire it in. */
interface Attempt {
  emit: FormName;
  wires: boolean;
  /** The wiring of earlier runs is taken out first, and for another form so are their edits in place. */
  isFresh?: boolean;
  /** The output is followed by a patch in each deployer that would undo it. */
  topsUp?: boolean;
}

/** Why an attempt is not right. */
export interface Fault {
  errors: Diagnostic[];
  /** How many pods it leaves short. Absent where it must not be written. */
  short?: number;
  /** A build fails that works with this output alone, so another target may be the cause. */
  mayBeOthers?: boolean;
  /** What stopped it before any of its wiring was made. */
  thrown?: TolerateError;
  /** Its pods, where writing may harm them and the spec has not accepted that. */
  held?: Row[];
  /** It may be right in another folder. */
  isMisplaced?: boolean;
}

const UNSUITED = ['missing-key', 'cannot-edit'];

/** The attempts at one target, and what has come of them. */
export class Attempts {
  private readonly all: Attempt[];
  private readonly faults: Fault[] = [];
  private index = 0;
  /** Set once it is known that the target cannot be written at all. */
  failure?: TolerateError;
  /** Set in its place, where the target is not written for a cause that the spec may accept. */
  held?: Row[];
  /** Nothing of it has changed since the revision that is compared with. */
  isPassedOver = false;
  isMoved: boolean;

  constructor(
    readonly target: Target,
    wires: boolean,
    isInUse: boolean,
    /** It has output from an earlier run, whose wiring has not been made anew. */
    private mayRewire: boolean,
    /** It has a second place for its output, which has not been tried. */
    private mayMove: boolean,
  ) {
    this.isMoved = target.isMoved === true;
    const { emit, routes } = target;
    const belowTopUp = routes?.find((each) => each === 'in-place' || target.selected?.outsiders);
    const ofRoute = (each: FormName): Attempt[] => [
      { emit: each, wires, isFresh: wires },
      ...(routeOf({ emit: each }).runsLast && wires && belowTopUp
        ? [{ emit: belowTopUp, wires, isFresh: true, topsUp: true }]
        : []),
    ];
    const ofForm: Attempt[] = [
      { emit, wires },
      // Whoever names an edit in place means no other file to change.
      ...(hasFolder(target) ? [{ emit, wires, topsUp: true }] : []),
      { emit, wires: false },
    ];
    this.all = routes
      ? [...(isInUse ? [{ emit, wires }] : []), ...routes.flatMap(ofRoute)]
      : ofForm.slice(wires ? 0 : -1);
  }

  get isLeftOut(): boolean {
    return this.isPassedOver || Boolean(this.failure ?? this.held);
  }

  get current(): Attempt {
    return this.all[this.index] as Attempt;
  }

  /** Whether the current attempt will have to do though it leaves pods short: it is the best, or nothing could be better. */
  get isLastResort(): boolean {
    return this.faults[this.index] !== undefined || !(this.target.routes ?? this.all[this.index + 1]?.topsUp);
  }

  /** Why the wiring of the attempt before was given up. */
  get obstacle(): string | undefined {
    const [first] =
      this.target.routes || this.current.wires || this.index === 0 ? [] : (this.faults[0]?.errors ?? []);
    return first && `the edit would not work: ${first.message}`;
  }

  /** Moves on to the next attempt, and after the last to the one that left the fewest pods short. */
  reject(fault: Fault): void {
    const { routes } = this.target;
    if (fault.isMisplaced && this.mayMove)
      return void ([this.isMoved, this.mayMove] = [!this.isMoved, false]);
    // What is in the way may be our own line, from before a folder was moved or the spec was narrowed.
    const mayBeOurs =
      fault.thrown instanceof InputError || fault.errors.some(({ code }) => code === 'unwanted');
    if (mayBeOurs && this.mayRewire && !routes) {
      for (const each of this.all) each.isFresh = each.wires;
      return void (this.mayRewire = false);
    }
    const wasTried = this.faults[this.index] !== undefined;
    this.faults[this.index] = fault;
    // Another form is no cure for a tool that fails or a doubt, and other wiring none for a fault that came before it.
    const isHopeless = routes
      ? fault.thrown instanceof ToolError ||
        (fault.held && !fault.isMisplaced && fault.errors.some(({ doubt }) => doubt))
      : Boolean(fault.thrown ?? fault.held ?? fault.isMisplaced);
    const shorts = Array.from(this.faults, (each) => each?.short ?? Infinity);
    const least = isHopeless ? Infinity : Math.min(...shorts);
    // A form that the spec names is topped up where it falls short, and goes unwired only where wiring does harm.
    const next = this.all.findIndex(
      ({ wires }, index) => index > this.index && (routes || wires === least < Infinity),
    );
    if (!wasTried && !isHopeless && next !== -1) return void (this.index = next);
    if (least < Infinity) return void (this.index = shorts.indexOf(least));
    // That a form does not suit is no news, where nobody has asked for it.
    const telling = this.faults.find((each) => each?.errors[0] && !UNSUITED.includes(each.errors[0].code));
    const { thrown, errors, held } = isHopeless || !routes ? fault : (telling ?? (this.faults[0] as Fault));
    if (held) this.held = held;
    else this.failure = thrown ?? new InputError(errors);
  }
}

export type Faults = Map<Attempts, Fault>;

/** The attempts at all targets of a run on the disk. */
export class Search {
  /** The output folders are taken to be empty. */
  readonly isPreview: boolean;
  /** The user's files may gain and lose wiring. */
  readonly wires: boolean;
  /** The output is not where it is deployed from, so no deployer judges it. */
  readonly isAlone: boolean;
  /** Every step that is left to a person is said, and not only those that are new. */
  readonly tellsAllSteps: boolean;
  private readonly byName = new Map<string, Attempts>();

  constructor(
    readonly first: Run,
    { stdout, wire }: { stdout?: boolean; wire?: boolean },
  ) {
    const isElsewhere = first.output !== first.spec.output;
    this.isPreview = stdout === true;
    this.wires = wire ?? !(isElsewhere || this.isPreview);
    this.isAlone = !this.wires && (isElsewhere || this.isPreview);
    this.tellsAllSteps = wire !== undefined;
    for (const target of first.targets) {
      // Wiring is a part of the route that `auto` chooses, and so of its preview.
      const wires = wire ?? (this.wires || (target.routes !== undefined && !isElsewhere));
      const isInUse = first.routeInUse(target) !== undefined;
      const mayMove = wires && first.placesOf(target).length > 1;
      const mayWire = wires && !first.spec.isGroupVars;
      const mayRewire =
        mayWire && hasFolder(target) && first.files.kindOf(first.folderOf(target)) !== undefined;
      const attempts = new Attempts(target, mayWire, isInUse, mayRewire, mayMove);
      this.byName.set(nameOfTarget(target), attempts);
    }
  }

  get all(): Attempts[] {
    return [...this.byName.values()];
  }

  /** Those at a target that the run selects. */
  at(target: Target): Attempts {
    return this.byName.get(nameOfTarget(target)) as Attempts;
  }

  /** A run of the current attempts, on the files with some changes. */
  open(changes: Iterable<FileChange>): Run {
    const { spec, files, options } = this.first;
    const targets = spec.targets.map((target) => {
      const own = this.byName.get(nameOfTarget(target));
      return own && !own.isLeftOut ? { ...target, emit: own.current.emit, isMoved: own.isMoved } : target;
    });
    const texts = [...changes].flatMap(({ file, before, after }): Change[] =>
      before === after ? [] : [[files.physical(file), after]],
    );
    const leftOut = this.all.flatMap(({ target, isLeftOut }) => (isLeftOut ? target : []));
    return new Run({ ...spec, targets }, files.with(texts), options, leftOut, this.first);
  }
}
