/** MJCF files for the differential test: one for each kind of element, and a seeded generator of mixtures. */
import { seededRandom } from "../../src/math/random.ts";
import { cubeObj } from "./robots.ts";

const file = (world: string, rest = "") => `<mujoco><worldbody>${world}</worldbody>${rest}</mujoco>`;
const FLOOR = '<geom name="floor" type="plane" size="1 1 1"/>';
const BAR = '<geom type="capsule" fromto="0 0 0 .2 0 0" size=".02"/>';
const arm = (first = "", second = "", extra = "") => `<site name="post" pos=".1 0 .8"/>
  <body name="a" pos="0 0 .5"><joint name="j" axis="0 1 0" ${first}/>${BAR}<site name="elbow" pos=".2 0 .03"/>
  <body name="b" pos=".2 0 0"><joint name="k" axis="0 1 1" ${second}/>${BAR}<site name="tip" pos=".2 0 0" size=".05"/>${extra}</body></body>`;
const driven = (actuators: string, rest = "") =>
  file(arm('damping=".2"', 'damping=".1"'), `<actuator>${actuators}</actuator>${rest}`);
const box = (geom = "", z = 0.03) =>
  `<body name="box" pos="0 0 ${z}" euler="3 2 0"><freejoint/><geom name="box" type="box" size=".04 .03 .02" ${geom}/></body>`;
const RAMP = '<geom name="floor" type="plane" size="1 1 1" euler="15 0 0"/>';
const ROPE = '<tendon><spatial name="t"><site site="post"/><site site="tip"/></spatial></tendon>';
const asset = (folder: string) => `<mujoco><asset><mesh name="${folder}" file="part.obj"/></asset></mujoco>`;

export interface MjcfModel {
  mjcf: string;
  files?: Record<string, string>;
  /** The keyframe to start from. */
  q?: string;
  /** For a file that cannot behave as in MuJoCo: what its reasons must name. */
  differs?: string;
}

export const ELEMENTS: Record<string, MjcfModel> = {
  "limits, springs, dry friction and armature": {
    mjcf: file(arm('range="-20 20" stiffness=".5" springref="10"', 'frictionloss=".05" armature=".01" ref="15"')),
  },
  "a start outside a joint's range": { mjcf: file(arm('range="10 40"')) },
  springdamper: { mjcf: file(arm('springdamper=".1 .7"')) },
  "a ball joint": { mjcf: file(`<body name="a"><joint type="ball" range="0 30" pos="0 .02 0"/>${BAR}</body>`) },
  gravcomp: { mjcf: file(arm().replace('name="b"', 'name="b" gravcomp=".6"')) },
  "compiler angle and eulerseq": {
    mjcf: file(
      arm('range="-.3 .3"').replace('name="b"', 'name="b" euler=".3 .5 .7"'),
      '<compiler angle="radian" eulerseq="ZYX"/>',
    ),
  },
  settotalmass: { mjcf: driven('<position joint="j" kp="30" dampratio="1"/>', '<compiler settotalmass="9"/>') },
  "settotalmass with replicate": {
    mjcf: file(
      `<replicate count="3" offset="0 .1 0"><body name="a"><joint axis="0 1 0" stiffness="9"/>${BAR}</body></replicate>`,
      '<compiler settotalmass="9"/>',
    ),
  },
  inertiafromgeom: {
    mjcf: file(
      arm("", "", '<inertial pos="0 0 0" mass="7" diaginertia="1 1 1"/><geom size=".05" contype="0" conaffinity="0"/>'),
      '<compiler inertiafromgeom="true"/>',
    ),
  },
  "boundmass and boundinertia": { mjcf: file(arm('damping="1"'), '<compiler boundmass="2" boundinertia=".1"/>') },
  "inertiagrouprange and a visual geom's mass": {
    mjcf: file(
      arm('damping="1"', "", '<geom size=".06" group="4"/><geom size=".05" contype="0" conaffinity="0"/>'),
      '<compiler inertiagrouprange="0 2"/>',
    ),
  },
  "defaults and frames": {
    mjcf: file(
      `<frame pos=".1 0 0" euler="0 20 0" childclass="c">${arm()}</frame>`,
      '<default><default class="c"><joint damping=".3"/><geom density="300"/></default></default>',
    ),
  },
  "a floor in the file": { mjcf: file(FLOOR + box()) },
  impratio: { mjcf: file(RAMP + box(), '<option impratio="20"/>') },
  "condim, priority, solref and margin": {
    mjcf: file(RAMP + box('condim="6" priority="1" friction=".2 .1 .1" solref=".01 .5" margin=".003"')),
  },
  "contact masks": { mjcf: file(FLOOR + box('contype="2" conaffinity="2"')) },
  "a contact pair": {
    mjcf: file(RAMP + box(), '<contact><pair geom1="floor" geom2="box" friction=".1 .1 0 0 0"/></contact>'),
  },
  "an exclude with the world": { mjcf: file(FLOOR + box(), '<contact><exclude body1="world" body2="box"/></contact>') },
  "an exclude with the world, on a fixed base": {
    mjcf: file(`<geom size=".1" pos=".2 0 .35"/>${arm()}`, '<contact><exclude body1="a" body2="world"/></contact>'),
  },
  surfacevel: { mjcf: file(FLOOR.replace("/>", ' surfacevel=".2 0 0 0 0 1"/>') + box()) },
  "a connect to the world": { mjcf: file(arm(), '<equality><connect body1="b" anchor=".2 0 0"/></equality>') },
  "a weld to the world, with a pose": {
    mjcf: file(box(), '<equality><weld body1="box" body2="world" relpose=".02 0 -.1 1 0 0 .1"/></equality>'),
  },
  "a weld between sites": { mjcf: file(arm(), '<equality><weld site1="tip" site2="post" solref=".3 1"/></equality>') },
  "joint equalities": {
    mjcf: file(arm(), '<equality><joint joint1="k" joint2="j" polycoef=".1 2 0 0 0"/></equality>'),
  },
  "a tendon's spring and limit": {
    mjcf: file(arm(), ROPE.replace('name="t"', 'name="t" stiffness="10" range="0 .5"')),
  },
  "motors with ranges": {
    mjcf: driven('<motor joint="j" gear="3" ctrlrange="-.1 .1"/><motor joint="k" forcerange="-.05 .05"/>'),
  },
  "servos at their limits": {
    mjcf: driven(
      '<position joint="j" kp="400" kv="9" forcerange="-2 2"/><velocity joint="k" kv="5" forcerange="-.2 .2"/>',
    ),
  },
  "a joint's own force limit": {
    mjcf: file(
      arm('actuatorfrcrange="-1.5 1.5"'),
      '<actuator><position joint="j" kp="90"/><motor joint="j"/></actuator>',
    ),
  },
  "filters and integrators": {
    mjcf: driven('<position joint="j" kp="20" timeconst=".05"/><intvelocity joint="k" kp="20" actrange="-1 1"/>'),
  },
  "a damper, a cylinder and a muscle": {
    mjcf: driven(
      '<damper joint="j" kv="3" ctrlrange="0 1"/><cylinder joint="k" area=".3"/><muscle tendon="t" force="5" lengthrange=".2 .7"/>',
      ROPE,
    ),
  },
  "a delay": { mjcf: driven('<position joint="j" kp="20" delay=".02" nsample="30"/>') },
  "site and slider-crank actuators": {
    mjcf: driven(
      '<position site="tip" refsite="post" gear="0 0 1 0 0 0" kp="9"/><general cranksite="elbow" slidersite="post" cranklength=".4"/>',
    ),
  },
  adhesion: {
    mjcf: file(
      RAMP + box('margin=".01" gap=".01"'),
      '<actuator><adhesion body="box" gain="9" ctrlrange="0 1"/></actuator>',
    ),
  },
  sensors: {
    mjcf: file(
      `<geom size=".1" pos=".35 0 .3"/>${arm()}`,
      `<sensor><force site="elbow"/><torque site="elbow"/><touch site="tip"/><accelerometer site="tip"/><gyro site="tip"/>
      <jointpos joint="j"/><jointvel joint="k" cutoff=".5"/><jointpos joint="k" delay=".02" nsample="30"/>
      <framepos objtype="site" objname="tip" reftype="body" refname="world"/></sensor>`,
    ),
  },
  "a keyframe": {
    mjcf: file(
      `${arm()}${box("", 1)}<body name="c" pos="0 1 0"><joint type="ball" pos="0 0 .1"/>${BAR}</body>`,
      `<actuator><position joint="j" kp="5" timeconst=".1"/></actuator><keyframe><key name="go" act=".7" ctrl=".2"
      qpos=".3 -.2  .5 .5 2 .8 .6 0 0  .6 0 0 .8" qvel="1 2  .3 0 1 2 0 1  0 1 0"/></keyframe>`,
    ),
    q: "go",
  },
  "a pinned flex": {
    mjcf: file(`<flexcomp name="f" type="grid" dim="1" count="4 1 1" spacing=".05 .05 .05" radius=".004" mass=".05" pos="0 0 1">
      <edge equality="true"/><pin id="0"/></flexcomp>`),
  },
  "a flex on the file's floor": {
    mjcf: file(`${FLOOR}<flexcomp name="f" type="grid" dim="2" count="3 3 1" spacing=".05 .05 .05" radius=".005" pos="0 0 .02">
      <edge equality="true"/></flexcomp>`),
  },
  "an elastic flex": {
    mjcf: file(`<flexcomp name="f" type="grid" dim="3" count="3 2 2" spacing=".05 .05 .05" radius=".001" pos="0 0 1">
      <contact selfcollide="none"/><elasticity young="3e4" damping=".001"/><pin id="0 1 2 3"/></flexcomp>`),
  },
  "an attached model": {
    mjcf: file(
      arm("", "", '<attach model="m" body="a" prefix="m_"/>'),
      '<asset><model name="m" file="m.xml"/></asset>',
    ),
    files: { "m.xml": file(arm('damping=".1"')) },
  },
  "assets beside included files": {
    mjcf: file(
      arm('damping=".2"', "", '<geom type="mesh" mesh="one"/><geom type="mesh" mesh="two" pos=".2 0 0"/>'),
      '<include file="one/a.xml"/><include file="two/b.xml"/>',
    ),
    files: {
      "one/a.xml": asset("one"),
      "two/b.xml": asset("two"),
      "one/part.obj": cubeObj(0.03),
      "two/part.obj": cubeObj(0.09),
    },
  },
  "a mocap body": {
    mjcf: file(
      `<body name="hand" mocap="true" pos="0 0 .1"/>${box()}`,
      '<equality><weld body1="hand" body2="box"/></equality>',
    ),
  },
  "a keyframe's mocap pose": {
    mjcf: file(
      `<body name="hand" mocap="true"/>${box()}`,
      '<equality><weld body1="hand" body2="box"/></equality><keyframe><key name="up" mpos="0 0 .2"/></keyframe>',
    ),
    q: "up",
    differs: "mocap body hand",
  },
  gravity: { mjcf: file(arm(), '<option gravity="0 0 -3"/>'), differs: 'gravity="0 0 -3"' },
  "a fluid": { mjcf: file(arm(), '<option density="1000"/>'), differs: 'density="1000"' },
  "a flag": { mjcf: file(FLOOR + box(), '<option><flag contact="disable"/></option>'), differs: 'contact="disable"' },
  noslip: { mjcf: file(RAMP + box(), '<option noslip_iterations="9"/>'), differs: 'noslip_iterations="9"' },
  "disabled actuators": {
    mjcf: driven('<motor joint="j" group="1"/>', '<option actuatorgroupdisable="1"/>'),
    differs: 'actuatorgroupdisable="1"',
  },
};

/** A tree of two to five links, with joints, geoms, actuators and settings drawn from what files commonly have. */
export function generated(seed: number): MjcfModel {
  const source = seededRandom(seed);
  const random = () => source.uniform();
  const real = (lo: number, hi: number) => Number((lo + (hi - lo) * random()).toPrecision(3));
  const pick = <T>(...choices: T[]) => choices[Math.floor(random() * choices.length)];
  const maybe = (text: string) => (random() < 0.35 ? text : "");
  const vector = (size: number) => [0, 1, 2].map(() => real(-size, size)).join(" ");
  const joints: string[] = [];
  const count = pick(2, 3, 4, 5);
  let bodies = "";
  for (let i = count - 1; i >= 0; i--) {
    const type = i === 0 ? pick("hinge", "slide", "ball", "free") : pick("hinge", "hinge", "slide", "ball");
    const simple = type === "hinge" || type === "slide";
    if (simple) joints.push(`j${i}`);
    const range = type === "slide" ? "-.05 .05" : type === "ball" ? "0 40" : "-30 40";
    const extras = [
      `range="${range}"`,
      `stiffness="${real(0.1, 5)}"`,
      `frictionloss="${real(0.001, 0.1)}"`,
      `armature="${real(0.001, 0.05)}"`,
    ];
    const settings = [...extras, ...(simple ? ['actuatorfrcrange="-1 1"'] : [])].map(maybe).join(" ");
    const joint =
      type === "free"
        ? "<freejoint/>"
        : `<joint name="j${i}" type="${type}" axis="${vector(1)}" damping="${real(0.02, 0.5)}" ${settings}/>`;
    const size = [0, 1, 2].map(() => real(0.015, 0.04)).join(" ");
    const contact = [`friction="${real(0.2, 1.5)}"`, `condim="${pick(1, 4, 6)}"`, 'priority="1"', 'solref=".01 1"']
      .map(maybe)
      .join(" ");
    const geom = `<geom type="${pick("sphere", "capsule", "box", "cylinder", "ellipsoid")}" size="${size}" pos="${vector(0.03)}" ${contact}/>`;
    const pos = i === 0 ? "0 0 .25" : `.12 ${real(-0.05, 0.05)} ${real(-0.02, 0.02)}`;
    bodies = `<body name="b${i}" pos="${pos}" euler="${vector(15)}" ${maybe('gravcomp=".5"')}>${joint}${geom}${bodies}</body>`;
  }
  const actuators = joints.flatMap((joint) => {
    const kind = pick(
      "",
      "motor",
      `position kp="${real(2, 80)}" kv="1"`,
      'position kp="9" timeconst=".03"',
      'velocity kv="2"',
      'intvelocity kp="9" actrange="-1 1"',
    );
    const limits = ['forcerange="-.7 .7"', 'ctrlrange="-.2 .2"', 'gear="2"', 'delay=".01" nsample="20"']
      .map(maybe)
      .join(" ");
    return kind ? `<${kind} joint="${joint}" ${limits}/>` : [];
  });
  const rest = [
    `<option impratio="${real(1, 20)}"/>`,
    `<compiler ${pick(`settotalmass="${real(0.5, 5)}"`, 'boundmass=".3"', 'inertiafromgeom="true"')}/>`,
    `<equality><connect body1="b${count - 1}" anchor="0 0 .05" solref=".1 1"/></equality>`,
    joints.length > 1
      ? `<tendon><fixed stiffness="2"><joint joint="${joints[0]}" coef="1"/><joint joint="${joints[1]}" coef="-.5"/></fixed></tendon>`
      : "",
  ];
  return {
    mjcf: file(pick("", FLOOR) + bodies, `<actuator>${actuators.join("")}</actuator>${rest.map(maybe).join("")}`),
  };
}
