/** A flying knot's trial as a task whose parameters are the scene's, for sweeps. */
import { seededRandom } from "../../math/random.ts";
import { ownTask, type TaskFamily, type TaskModule } from "../../search/task-module.ts";
import type { Candidate, EvaluateContext, Outcome, Parameter, Params, Task } from "../../search/task.ts";
import { DEMONSTRATION_SECONDS, REFERENCE_SEGMENTS, throw_command } from "../scene/command.ts";
import { perturb } from "../scene/trial.ts";
import type { ThrowCommand, ThrowData, ThrowOptions } from "../scene/types.ts";
import { scoreThrows } from "./rollouts.ts";

/** The fraction of a parameter's value by which a search would first vary it. */
const SPREAD = 0.1;

function trialTask(start: ThrowCommand): Task {
  const { rope } = start;
  const about = (value: number, min: number, max: number): Parameter => ({
    start: value,
    sigma: SPREAD * (value || 1),
    min: Math.min(min, value),
    max: Math.max(max, value),
  });
  const params = {
    time_scale: about(start.duration / DEMONSTRATION_SECONDS, 0.1, 10),
    tip_mass: about(start.tip_mass, 1e-4, 5),
    bend_stiffness: about((rope.EI * REFERENCE_SEGMENTS) / rope.length, 1e-8, 1e3),
    mass_per_length: about(rope.mass_per_length, 1e-4, 10),
    friction: about(rope.friction, 0, 10),
    segments: about(start.segments, 8, 2000),
  };
  const commandOf = ({ mass_per_length, friction, bend_stiffness, ...changes }: Params): ThrowCommand =>
    throw_command({
      ...changes,
      // Setting it also sets GJ, which a command may have set apart.
      ...(bend_stiffness !== params.bend_stiffness.start && { bend_stiffness }),
      command: { ...start, rope: { ...rope, mass_per_length, friction } },
    });

  async function evaluate(candidates: Candidate[], where: EvaluateContext): Promise<Outcome[]> {
    // Throws that differ only in timing and masses can share a sim.
    const sceneOf = ({ params }: Candidate): string => [params.bend_stiffness, params.friction, params.segments].join();
    const outcomes = new Map<Candidate, Outcome>();
    for (const scene of new Set(candidates.map(sceneOf))) {
      const group = candidates.filter((candidate) => sceneOf(candidate) === scene);
      const commands = group.map(({ params, seed }) => perturb(commandOf(params), seededRandom(seed)));
      const scored = await scoreThrows(commandOf(group[0].params), commands, { position: 1, hasty: false }, where);
      group.forEach((candidate, i) => outcomes.set(candidate, scored[i]));
    }
    return candidates.flatMap((candidate) => outcomes.get(candidate) ?? []);
  }
  return { name: family.name, goal: "success", params, evaluate };
}

const family: TaskFamily = {
  name: "flying knot trial",
  create: (data) => trialTask(throw_command({ command: data as ThrowData })),
};
export default family;

/**
 * A perturbed trial of one throw, for `sweep`. Its parameters are `time_scale`, `tip_mass`, `bend_stiffness`,
 * `mass_per_length`, `friction` and `segments`.
 */
export function throw_trial(options: ThrowOptions = {}): TaskModule {
  return ownTask(family, import.meta.url, throw_command(options));
}
