// Writes the demos into the folder that it is given, with one tick on each line.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crossbow, layers } from './animated';
import { cheat, rewind } from './authority';
import { pull, vrAvatar } from './bodies';
import { animal, tentacles } from './creatures';
import { crowd } from './crowd';
import { robotArm, robotPose, turret } from './machines';
import { bow, reach, watch } from './people';
import { animalOnAHill, stepsAndSlope } from './walks';

const DEMOS = {
  animal,
  animal_on_a_hill: animalOnAHill,
  bow_aim: bow,
  cheat,
  crossbow,
  crowd,
  layers,
  pull,
  reach,
  rewind,
  robot_arm: robotArm,
  robot_pose: robotPose,
  steps_and_slope: stepsAndSlope,
  tentacles,
  turret,
  vr_avatar: vrAvatar,
  watch,
};
const WIDTH = 100;

/** JSON that breaks only the values which do not fit on their line. */
function layOut(value: unknown, indent: string): string {
  const flat = JSON.stringify(value);
  const isNumbers = Array.isArray(value) && typeof value[0] === 'number';
  if (
    typeof value !== 'object' ||
    isNumbers ||
    value === null ||
    indent.length + flat.length <= WIDTH
  )
    return flat;
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const lines = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(
      ([key, item]) =>
        `${indent} ${Array.isArray(value) ? '' : `"${key}": `}${layOut(item, `${indent} `)}`,
    );
  return `${open}\n${lines.join(',\n')}\n${indent}${close}`;
}

for (const [name, { ticks, ...rest }] of Object.entries(DEMOS)) {
  const head = layOut(rest, '').replace(/\n?\}$/, '');
  const lines = ticks.map((tick, i) => `  ${i === 0 ? layOut(tick, '  ') : JSON.stringify(tick)}`);
  writeFileSync(
    join(process.argv[2] ?? '.', `${name}.json`),
    `${head},\n "ticks": [\n${lines.join(',\n')}\n ]\n}\n`,
  );
}
