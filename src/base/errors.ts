/** The error classes. They sit in the lowest layer because every layer refuses bad input with them. */

/** What an error says beside its message. */
export interface ErrorDetails {
  /** What to do about it, as a sentence. */
  fix: string;
  /** The option, argument or variable at fault. */
  field?: string;
  /** The lower-level error behind this one. */
  cause?: unknown;
}

/** An {@link AlloyError} as plain data. */
export interface ErrorData {
  /** The name of the error's class. */
  name: string;
  /** What is wrong. */
  message: string;
  /** What to do about it. */
  fix: string;
  /** The option, argument or variable at fault. */
  field?: string;
}

/** An {@link AlloyError} as plain data, with alloy's names. */
export interface ErrorDict {
  /** The name of the error's class. */
  error: string;
  /** What is wrong. */
  message: string;
  /** What to do about it. */
  fix: string;
  /** The option, argument or variable at fault, if there is one. */
  field: string | null;
}

/** The base of every error that the library throws. A refused call changes nothing. */
export class AlloyError extends Error {
  /** The name of the error's class. */
  override name = "AlloyError";
  /** What to do about it. */
  readonly fix: string;
  /** The option, argument or variable at fault, if there is one. */
  readonly field: string | undefined;

  /** The `message` says what is wrong, and `details` how to mend it. */
  constructor(message: string, details: ErrorDetails) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.fix = details.fix;
    this.field = details.field;
  }

  /** The class, the message, and the fix on a line of its own. */
  override toString(): string {
    return `${this.name}: ${this.message}\n  fix: ${this.fix}`;
  }

  /** The error as plain data. */
  toJSON(): ErrorData {
    return { name: this.name, message: this.message, fix: this.fix, field: this.field };
  }

  /** The error as plain data, with alloy's names. */
  to_dict(): ErrorDict {
    return { error: this.name, message: this.message, fix: this.fix, field: this.field ?? null };
  }
}

/** alloy's name for {@link AlloyError}. */
export const AlloyAPIError: typeof AlloyError = AlloyError;
/** alloy's name for {@link AlloyError}. */
export type AlloyAPIError = AlloyError;

/** A scene, option, flag or input file is wrong. */
export class SceneError extends AlloyError {
  /** The name of the error's class. */
  override name = "SceneError";
}

/** A valid scene cannot be built here: a file does not load, or a device is missing. */
export class BuildError extends AlloyError {
  /** The name of the error's class. */
  override name = "BuildError";
}

/** A call does not suit the simulation's present state, or a step failed. */
export class SimulationError extends AlloyError {
  /** The name of the error's class. */
  override name = "SimulationError";
}

/** A name or state key does not exist. The fix suggests near ones. */
export class UnknownNameError extends AlloyError {
  /** The name of the error's class. */
  override name = "UnknownNameError";
}

/** The scene asks for something that this version cannot simulate. */
export class FeatureUnavailableError extends AlloyError {
  /** The name of the error's class. */
  override name = "FeatureUnavailableError";
}

const CLASSES = { AlloyError, SceneError, BuildError, SimulationError, UnknownNameError, FeatureUnavailableError };

/** Rebuilds an error that crossed from another thread as plain data. */
export function errorFromData({ name, message, fix, field }: ErrorData): AlloyError {
  return new (CLASSES[name as keyof typeof CLASSES] ?? AlloyError)(message, { fix, field });
}
