import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { InputError, type TolerateError, ToolError } from '../../diagnostics/failure.js';
import type { FormName } from '../../forms/name.js';
import { routeOf } from '../../routes/index.js';
import type { Target } from '../../spec/model.js';

/** One way to place a target: a form, with or without the edits that wire it in. */
export interface Attempt {
  emit: FormName;
  wires: boolean;
  /** The wiring of earlier runs is taken out first, and for another form so are their edits in place. */
  isFresh?: boolean;
  /** An edit in place is followed by a patch in each deployer that would undo it. */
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
}

/** The attempts at one target, and what has come of them. */
export class Attempts {
  private readonly all: Attempt[];
  private readonly faults: Fault[] = [];
  private index = 0;
  /** Set once it is known that the target cannot be written at all. */
  failure?: TolerateError;

  constructor(
    readonly target: Target,
    wires: boolean,
    isInUse: boolean,
  ) {
    const { emit, routes } = target;
    const ofRoute = (each: FormName): Attempt[] => [
      { emit: each, wires, isFresh: wires },
      ...(routeOf({ emit: each }).runsLast && wires && routes?.includes('in-place')
        ? [{ emit: 'in-place' as const, wires, isFresh: true, topsUp: true }]
        : []),
    ];
    this.all = routes
      ? [...(isInUse ? [{ emit, wires }] : []), ...routes.flatMap(ofRoute)]
      : [...(wires ? [{ emit, wires }] : []), { emit, wires: false }];
  }

  get current(): Attempt {
    return this.all[this.index] as Attempt;
  }

  /** What is wrong with the current attempt, where it is only the best of those that were tried. */
  get shortfall(): Fault | undefined {
    return this.faults[this.index];
  }

  /** Why the wiring of the attempt before was given up. */
  get obstacle(): string | undefined {
    const [first] = this.target.routes ? [] : (this.faults[this.index - 1]?.errors ?? []);
    return first && `the edit would not work: ${first.message}\n${first.fix}`;
  }

  /** Moves on to the next attempt, and after the last to the one that left the fewest pods short. */
  reject(fault: Fault): void {
    const wasTried = this.shortfall !== undefined;
    this.faults[this.index] = fault;
    // Another form is no cure for a tool that fails, and doing without wiring none for a fault that came before it.
    const isHopeless = fault.thrown && (fault.thrown instanceof ToolError || !this.target.routes);
    if (!wasTried && !isHopeless && this.index + 1 < this.all.length) return void this.index++;
    const shorts = this.faults.map(({ short }) => short ?? Infinity);
    const least = isHopeless ? Infinity : Math.min(...shorts);
    if (least < Infinity) return void (this.index = shorts.indexOf(least));
    const { thrown, errors } = isHopeless || !this.target.routes ? fault : (this.faults[0] as Fault);
    this.failure = thrown ?? new InputError(errors);
  }
}
