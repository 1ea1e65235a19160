// MJCF files with a composite cable, which the bench and the tests give unchanged to native MuJoCo and to add_robot.

/** A composite of rubber-like capsules, 5 mm in radius. */
export function composite(attributes, { bend = 5e7, damping = 0.02, flat = false, geom = "" } = {}) {
  const config = Object.entries({ bend, twist: bend / 2.5, flat }).map(([k, v]) => `<config key="${k}" value="${v}"/>`);
  return `<composite type="cable" ${attributes}>
    <plugin plugin="mujoco.elasticity.cable">${config.join("")}</plugin>
    <joint kind="main" damping="${damping}"/>
    <geom ${geom || 'type="capsule" size="0.005"'}/>
  </composite>`;
}

export const file = (world, sections = "") => `<mujoco>
  <extension><plugin plugin="mujoco.elasticity.cable"/></extension>
  <worldbody>${world}</worldbody>${sections}
</mujoco>`;

export const level = (links, length, initial = "none") =>
  `curve="s" count="${links + 1} 1 1" size="${length}" initial="${initial}"`;
/** MuJoCo's default constraint gives way by a good part of these sags. */
const FIRM = 'solref="0.0004 1" solimp="0.9999 0.9999 0.001"';
const cantilever = (links) => file(composite(level(links, 0.3), { damping: 0.004 * links }));
export const arc = (links) => `curve="cos(s) sin(s) 0" count="${links + 1} 1 1" size="0 0.15 0.75" initial="none"`;

/** Each comes to rest within `SECONDS`. */
export const SECONDS = 3;
export const CASES = {
  "cantilever, 5 links": cantilever(5),
  "cantilever, 20 links": cantilever(20),
  "cantilever, 40 links": cantilever(40),
  "unequal links": file(composite('vertex="0 0 0 .02 0 0 .06 0 0 .12 0 0 .2 0 0 .3 0 0" initial="none"')),
  "a level arc, 20 links": file(composite(arc(20), { damping: 0.1 })),
  "a level arc, 60 links": file(composite(arc(60), { damping: 0.3, geom: 'type="cylinder" size="0.005"' })),
  "an arc that springs straight": file(composite(arc(20), { damping: 0.1, flat: true })),
  "a strip": file(composite(level(20, 0.3), { bend: 5e8, damping: 0.08, geom: 'type="box" size="1 0.01 0.002"' })),
  "an arch, welded at both ends": file(
    composite('curve="cos(s) sin(s) 0" count="31 1 1" size="0 0.2 1" initial="none"', { damping: 0.1 }),
    `<equality><weld body1="B_last" ${FIRM}/></equality>`,
  ),
  "pinned to a slider": file(
    `${composite(level(40, 0.6), { bend: 2e7, damping: 0.05 })}
    <body name="slider" pos="0.6 0 0"><joint name="rail" type="slide" axis="1 0 0" damping="1"/><geom size="0.01"/></body>`,
    `<equality><connect body1="B_last" body2="slider" anchor="0.015 0 0" ${FIRM}/></equality>
    <contact><exclude body1="B_last" body2="slider"/></contact>`,
  ),
  "carrying a plug": file(
    `${composite(level(20, 0.3), { bend: 1e8, damping: 0.15 })}
    <body name="plug" pos="0.32 0.01 0"><freejoint/><geom type="box" size="0.015 0.02 0.005"/></body>`,
    `<equality><weld body1="B_last" body2="plug" solref="0.004 1" solimp="0.99 0.99 0.001"/></equality>`,
  ),
  "hinged at both ends": file(
    composite('curve="cos(s) 0 sin(s)" count="31 1 1" size="0 0.2 -1"', { bend: 2e5, damping: 0.002 }),
    `<equality><connect body1="B_last" anchor="0.0209 0 0" ${FIRM}/></equality>`,
  ),
  "on a sprung link": file(
    `<body name="lever" euler="0 -20 30"><joint name="hinge" axis="0 1 0" stiffness="0.5" damping="0.08"/>
      <geom type="capsule" size="0.01" fromto="0 0 0 0.1 0 0"/>
      ${composite(`${level(20, 0.3)} offset="0.1 0 0"`, { damping: 0.08 })}
    </body>`,
  ),
};

/** The largest distance between two shapes' corresponding points. */
export const farthest = (a, b) => Math.max(...a.map((point, i) => Math.hypot(...point.map((x, k) => x - b[i][k]))));
