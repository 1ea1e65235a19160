/** Joints that follow other joints. */
import type { Model } from "../types.ts";
import type { Mimic } from "./robot.ts";

/** Where a follower is when its leader has moved by `x`, both counted from their references. */
export function mimicValue({ coefficients }: Mimic, x: number): number {
  let value = 0;
  for (let power = coefficients.length - 1; power >= 0; power--) value = value * x + coefficients[power];
  return value;
}

/** Every robot's mimic joints, with the model's joint indices. */
export function modelMimics({ robots }: Model): Mimic[] {
  return robots.flatMap(({ mimics = [], firstJoint }) =>
    mimics.map((mimic) => ({ ...mimic, follower: firstJoint + mimic.follower, leader: firstJoint + mimic.leader })),
  );
}

/** Values for some of the model's joints, with those of the joints that follow them. */
export function withFollowers(
  model: Model,
  joints: number[],
  values: number[],
): { joints: number[]; values: number[] } {
  const references = model.robots.flatMap((robot) => robot.joints.map(({ reference }) => reference));
  const moved = new Map(joints.map((joint, i) => [joint, values[i]]));
  for (const mimic of modelMimics(model)) {
    const leader = moved.get(mimic.leader);
    if (leader === undefined) continue;
    moved.set(mimic.follower, references[mimic.follower] + mimicValue(mimic, leader - references[mimic.leader]));
  }
  return { joints: [...moved.keys()], values: [...moved.values()] };
}
