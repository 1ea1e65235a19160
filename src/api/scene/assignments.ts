/** What an assignment to a scene or a sim does, when it has no setter of that name. */
import { SceneError } from "../../base/errors.ts";

const STEP = "give physics_step, in seconds, to new Scene or build.";
const NO_SUCH = "remove the line: alloy-rods has no such setting.";
const toBuild = (name: string): [string, string] => [name, `give it as an option: build(scene, { ${name} }).`];

/** The attributes of alloy's scenes and sims that a script may set, and what to write here. */
const ALLOY_SETTINGS = new Map([
  ["rigid_step", STEP],
  ...["liquid_accuracy", "cloth_accuracy", "plugins"].map((name): [string, string] => [name, NO_SUCH]),
]);

const SETTINGS = new Map([
  ...ALLOY_SETTINGS,
  ...["worlds", "dt", "gravity", "physics_step", "fluid", "seed", "device", "threads", "profile", "flags"].map(toBuild),
  ...["t", "physics_steps"].map((name): [string, string] => [name, "step, reset or restore the sim to change it."]),
]);

function refusal(name: string, fix = "remove the line: it is only for reading."): SceneError {
  return new SceneError(`${name} cannot be set by assignment.`, { field: name, fix });
}

/** Makes an assignment to a getter of `prototype` an error with a fix. Outside strict mode it would do nothing. */
export function refuseAssignments(prototype: object): void {
  for (const [name, { get, set }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (!get || set) continue;
    Object.defineProperty(prototype, name, {
      set() {
        throw refusal(name, SETTINGS.get(name));
      },
    });
  }
}

/**
 * Catches new properties on the instances of the classes that extend `base`. A setting's name is refused. Any other
 * is kept as the user's own, with a warning the first time, in case it was meant as a setting. Names that start with
 * `_` or `$`, symbols, and the members of a user's subclass are plainly their own.
 */
export function watchAssignments(base: object): void {
  const warned = new Set<string>();
  const set = (target: object, name: string | symbol, value: unknown, owner: object): boolean => {
    if (typeof name === "string" && !/^[_$]/.test(name)) {
      const ours = Object.getPrototypeOf(Object.getPrototypeOf(owner)) === base;
      const fix = (ours ? SETTINGS : ALLOY_SETTINGS).get(name);
      if (fix) throw refusal(name, fix);
      if (ours && !warned.has(name)) {
        warned.add(name);
        console.warn(
          `alloy-rods: "${name}" is no setting, so assigning it changes nothing that is simulated.\n` +
            `  fix: give settings to new Scene or build. Start a property of your own with "_" to silence this.`,
        );
      }
    }
    return Reflect.set(target, name, value, owner);
  };
  // Only a name that no class defines gets this far up the chain, so no method or getter pays for the proxy.
  Object.setPrototypeOf(base, new Proxy({}, { set }));
}
