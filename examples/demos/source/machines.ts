// The demos of hinges and limits.
import { type Demo, at, cos, hinge, line, loop, rounded, sin } from './helpers';

export const robotArm: Demo = {
  scene: {
    rigs: {
      robot: {
        bones: [
          ...line(undefined, {
            base: [0, 0, 0],
            waist: [0, 0.08, 0],
            shoulder: [0, 0.18, 0],
            elbow: [0, 0.45, 0],
            wrist: [0, 0, 0.38],
            palm: [0, 0, 0.1],
            gripper: [0, 0, 0.02],
          }),
          ...line('palm', { leftKnuckle: [0.05, 0, 0.02], leftFinger: [-0.01, 0, 0.07] }),
          ...line('palm', { rightKnuckle: [-0.05, 0, 0.02], rightFinger: [0.01, 0, 0.07] }),
        ],
        joints: [
          hinge('waist', 'Y', -120, 120),
          hinge('shoulder', 'X', -40, 80),
          hinge('elbow', 'X', -75, 60),
          hinge('wrist', 'X', -70, 70),
        ],
        sets: [
          {
            name: 'arm',
            solvers: [
              {
                name: 'to the gripper',
                chain: {
                  joints: ['waist', 'shoulder', 'elbow', 'wrist'].map((bone) => ({ bone })),
                  tip: 'gripper',
                  target: 'gripper',
                  iterations: 40,
                  spread: 0.3,
                  start_from: 'LAST_SOLUTION',
                },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop('robot', { targets: { gripper: { entity: 'part' } } }, 8, (phase) => ({
    entities: {
      part: at([
        0.62 * sin(0.08 + 0.2 * sin(phase)),
        0.42 + 0.2 * cos(2 * phase),
        0.62 * cos(0.08 + 0.2 * sin(phase)),
      ]),
    },
  })),
};

/** A yaw, then a pitch, then a roll, each in turns. */
function attitude(yaw: number, pitch: number, roll: number): object {
  const [sy, sp, sr] = [sin(yaw / 2), sin(pitch / 2), sin(roll / 2)];
  const [cy, cp, cr] = [cos(yaw / 2), cos(pitch / 2), cos(roll / 2)];
  return {
    x: rounded(cy * sp * cr + sy * cp * sr),
    y: rounded(sy * cp * cr - cy * sp * sr),
    z: rounded(cy * cp * sr - sy * sp * cr),
    w: rounded(cy * cp * cr + sy * sp * sr),
  };
}

export const robotPose: Demo = {
  scene: {
    ground: {
      planes: [{ name: 'floor' }],
      meshes: [
        {
          name: 'plate',
          entity: 'plate',
          vertices: [-0.15, -0.1, 0.01, 0.15, -0.1, 0.01, 0.15, 0.1, 0.01, -0.15, 0.1, 0.01],
          triangles: [0, 2, 1, 0, 3, 2],
        },
      ],
    },
    rigs: {
      robot: {
        bones: [
          ...line(undefined, {
            base: [0, 0, 0],
            waist: [0, 0.08, 0],
            shoulder: [0, 0.18, 0],
            elbow: [0, 0.45, 0],
            forearm: [0, 0, 0.2],
            wrist: [0, 0, 0.2],
            palm: [0, 0, 0.1],
            gripper: [0, 0, 0.11],
          }),
          ...line('palm', { leftKnuckle: [0.07, 0, 0.03], leftFinger: [0, 0, 0.08] }),
          ...line('palm', { rightKnuckle: [-0.07, 0, 0.03], rightFinger: [0, 0, 0.08] }),
        ],
        joints: [
          hinge('waist', 'Y', -170, 170),
          hinge('shoulder', 'X', -60, 90),
          hinge('elbow', 'X', -80, 70),
          hinge('forearm', 'Z', -175, 175),
          hinge('wrist', 'X', -120, 120),
          hinge('palm', 'Z', -175, 175),
        ],
        sets: [
          {
            name: 'arm',
            solvers: [
              {
                name: 'square to the plate',
                chain: {
                  root: 'waist',
                  tip: 'gripper',
                  target: 'gripper',
                  method: 'DLS',
                  match_rotation: true,
                  start_from: 'LAST_SOLUTION',
                },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop('robot', { targets: { gripper: { entity: 'plate', rotation: {} } } }, 8, (phase) => {
    const bearing = 0.12 + 0.1 * sin(phase);
    return {
      entities: {
        plate: {
          ...at([0.6 * sin(bearing), 0.4 + 0.08 * cos(2 * phase), 0.6 * cos(bearing)]),
          rotation: attitude(
            bearing + 0.1 * cos(phase),
            0.18 + 0.07 * sin(2 * phase),
            0.12 * sin(phase),
          ),
        },
      },
    };
  }),
};

export const turret: Demo = {
  scene: {
    rigs: {
      turret: {
        bones: [
          ...line(undefined, {
            mount: [0, 0.3, 0],
            yaw: [0, 0.15, 0],
            pitch: [0, 0.25, 0],
            breech: [0, 0.06, 0.05],
            barrel: [0, 0, 0.5],
          }),
          ...line('breech', { counterweight: [0, 0, -0.25] }),
          ...[0, 1, 2].flatMap((n) =>
            line('mount', {
              [`leg${n}`]: [0.2 * sin(n / 3), -0.08, 0.2 * cos(n / 3)],
              [`foot${n}`]: [0.14 * sin(n / 3), -0.21, 0.14 * cos(n / 3)],
            }),
          ),
        ],
        sockets: [{ name: 'muzzle', bone: 'barrel', offset: at([0, 0, 0.05]) }],
        joints: [hinge('yaw', 'Y', -100, 100), hinge('pitch', 'X', -45, 10)],
        sets: [
          {
            name: 'track',
            solvers: [
              {
                name: 'barrel',
                aim: { root: 'yaw', tip: 'pitch', socket: 'muzzle', target: 'drone' },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop('turret', { targets: { drone: { entity: 'drone' } } }, 8, (phase) => ({
    entities: {
      drone: at([
        1.1 * sin(0.33 * sin(phase + 0.05)),
        1.05 + 0.3 * cos(2 * phase),
        1.1 * cos(0.33 * sin(phase + 0.05)),
      ]),
    },
  })),
};
