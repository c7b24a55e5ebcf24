// The parts of the API's messages that the page reads, as proto3 JSON. Whatever else a message holds
// is carried along untouched.

export interface Vec3 {
  x?: number;
  y?: number;
  z?: number;
}
export interface Quat extends Vec3 {
  w?: number;
}
export interface Transform {
  translation?: Vec3;
  rotation?: Quat;
  scale?: Vec3;
}
export interface Pose {
  bones?: number[];
  rotations?: number[];
  translations?: number[];
  scales?: number[];
}

export interface Limit {
  minDegrees?: number;
  maxDegrees?: number;
  axis?: Vec3;
}
export interface Joint {
  bone?: string;
  hinge?: 'FREE' | 'X' | 'Y' | 'Z' | 'CUSTOM';
  customAxis?: Vec3;
  limit?: Limit;
  coneDegrees?: number;
  twist?: Limit;
}

export interface Span {
  root?: string;
  tip?: string;
  target?: string;
}
export interface Limb extends Span {
  role?: string;
  mid?: string;
  pole?: string;
}
export interface Chain extends Span {
  joints?: Joint[];
  bonesAboveTip?: number;
  bendToward?: string;
  tips?: { bone?: string; target?: string }[];
}
export interface Pointer extends Span {
  role?: string;
  axis?: Vec3;
  socket?: string;
}
export interface WeaponAim {
  target?: string;
  muzzle?: string;
  maxPitchDegrees?: number;
  holdingArm?: Limb;
  otherArm?: Limb;
}
export interface Effector {
  bone?: string;
  role?: string;
  target?: string;
}
export interface WholeBody {
  preset?: 'PINNED_FEET' | 'HEAD_AND_HANDS';
  effectors?: Effector[];
  pelvis?: string;
}
export interface Solver {
  name?: string;
  active?: boolean;
  limb?: Limb;
  chain?: Chain;
  lookAt?: Pointer;
  aim?: Pointer;
  humanoid?: Partial<Record<'leftHand' | 'rightHand' | 'leftFoot' | 'rightFoot', Limb>> & {
    look?: Pointer;
  };
  grounder?: { legs?: Limb[] };
  weaponAim?: WeaponAim;
  wholeBody?: WholeBody;
}

export interface LookAtRange {
  minDegrees?: number;
  maxDegrees?: number;
  offsetDegrees?: number;
  characterUp?: Vec3;
  upVector?: string;
}
export interface Processor {
  active?: boolean;
  lookAtRange?: LookAtRange;
}
export interface IkSet {
  name?: string;
  weight?: number;
  active?: boolean;
  processors?: Processor[];
  solvers?: Solver[];
}
export interface Parameter {
  name?: string;
  type?: 'FLOAT' | 'INT' | 'BOOL' | 'TRIGGER';
  initial?: number;
}

export interface Socket {
  name?: string;
  bone?: string;
  offset?: Transform;
  front?: Vec3;
  rear?: Vec3;
}

export interface Blend {
  parameter?: string;
  parameterY?: string;
  points?: { x?: number; y?: number }[];
}
export interface Animator {
  states?: { name?: string; clip?: string; blend?: Blend }[];
  initial?: string;
  layers?: { name?: string; initial?: string }[];
}
export interface Play {
  state?: string;
  layer?: string;
  fadeSeconds?: number;
  stop?: boolean;
  weight?: number;
  once?: boolean;
}

export interface Rig {
  bones?: { name?: string; parent?: string; rest?: Transform }[];
  sockets?: Socket[];
  parameters?: Parameter[];
  controller?: { states?: string[]; modes?: string[]; stances?: string[] };
  tags?: string[];
  slots?: { name?: string; whenEmpty?: { aimer?: object } }[];
  aimer?: { origin?: string };
  sets?: IkSet[];
  joints?: Joint[];
  roles?: Record<string, string>;
  forward?: Vec3;
  up?: Vec3;
  /** Their keys stay in `sinew view`. */
  clips?: { name?: string; seconds?: number }[];
  animator?: Animator;
  guard?: object;
}

export interface HeightField {
  entity?: string;
  origin?: Vec3;
  heights?: number[];
  columns?: number;
  columnStep?: Vec3;
  rowStep?: Vec3;
}
export interface Ground {
  planes?: { entity?: string; point?: Vec3; normal?: Vec3 }[];
  meshes?: { entity?: string; origin?: Vec3; vertices?: number[]; triangles?: number[] }[];
  heightFields?: HeightField[];
}

export interface Target {
  position?: Vec3;
  rotation?: Quat;
  space?: 'WORLD' | 'CHARACTER';
  entity?: string;
  session?: string;
  socket?: string;
}
export interface Control {
  set: string;
  solver?: string;
  processor?: string;
  weight?: number;
  active?: boolean;
}
export interface ControllerState {
  state?: string;
  mode?: string;
  stance?: string;
  profile?: number;
  ability?: number;
}
export interface SessionUpdate {
  id?: string;
  root?: Transform;
  pose?: Pose;
  targets?: Record<string, Target>;
  parameters?: Record<string, number>;
  aimer?: { direction?: Vec3; target?: Target; space?: Target['space'] };
  controller?: ControllerState;
  tags?: Record<string, boolean>;
  sockets?: Record<string, Transform>;
  globalWeight?: number;
  controls?: Control[];
  play?: Play[];
  guarded?: boolean;
}
export interface Block {
  ids?: string;
  shared?: SessionUpdate;
  entities?: { names: string[]; positions: string; rotations: string; scales: string };
}
export interface Ray {
  origin?: Vec3;
  direction?: Vec3;
  maxDistance?: number;
  radius?: number;
  tick?: string;
}
export interface Tick {
  number?: string;
  dt?: number;
  repeat?: number;
  spawn?: { id?: string; rig?: string }[];
  entities?: Record<string, Transform>;
  removeEntities?: string[];
  ground?: Ground;
  removeGround?: string[];
  vectors?: Record<string, Vec3>;
  updates?: SessionUpdate[];
  blocks?: Block[];
  rays?: Ray[];
  restore?: string;
}
export interface Band {
  period?: number;
}
export interface Scene {
  rigs?: Record<string, Rig>;
  up?: Vec3;
  ground?: Ground;
  output?: object;
  levelOfDetail?: { bands?: Band[] };
  history?: object;
}
export interface Scenario {
  scene?: Scene;
  ticks?: Tick[];
}

export interface Problem {
  code?: string;
  message?: string;
  path?: string;
  severity?: string;
}
export interface FootDiagnostics {
  rays?: { start?: Vec3; end?: Vec3; hit?: Vec3; normal?: Vec3 }[];
  sole?: Vec3;
  grounded?: boolean;
  locked?: boolean;
}
export interface SolverDiagnostics {
  name?: string;
  status?: string;
  outcome?: string;
  distanceLeft?: number;
  degreesLeft?: number;
  parts?: SolverDiagnostics[];
  feet?: FootDiagnostics[];
  muzzlePosition?: Vec3;
  muzzleDirection?: Vec3;
  pitchDegrees?: number;
}
export interface ProcessorDiagnostics {
  name?: string;
  label?: string;
  state?: string;
  result?: number;
}
export interface SetDiagnostics {
  name?: string;
  finalWeight?: number;
  appliedWeight?: number;
  heldBy?: string;
  processors?: ProcessorDiagnostics[];
  solvers?: SolverDiagnostics[];
}
export interface Shape {
  line?: { start?: Vec3; end?: Vec3 };
  sphere?: { centre?: Vec3; radius?: number };
}
export interface Playing {
  layer?: string;
  state?: string;
  clip?: string;
  seconds?: number;
  weight?: number;
  current?: boolean;
}
export interface Hitbox {
  name?: string;
  capsule?: { start?: Vec3; end?: Vec3; radius?: number };
  sphere?: { centre?: Vec3; radius?: number };
  box?: { centre?: Vec3; rotation?: Quat; halfSize?: Vec3 };
}
export interface Violation {
  session?: string;
  bone?: string;
  slot?: string;
  rule?: string;
  amount?: number;
  corrected?: boolean;
  legalPosition?: Vec3;
}
export interface RayResult {
  outcome?: string;
  session?: string;
  hitbox?: string;
  point?: Vec3;
  normal?: Vec3;
  distance?: number;
  shown?: { session?: string; hitboxes?: Hitbox[] }[];
}
export interface SessionResult {
  id?: string;
  pose?: Pose;
  root?: Transform;
  sets?: SetDiagnostics[];
  shapes?: Shape[];
  playing?: Playing[];
  level?: number;
  hitboxes?: Hitbox[];
}
export interface Frame {
  number?: string;
  sessions?: SessionResult[];
  violations?: Violation[];
  rays?: RayResult[];
  problems?: Problem[];
}

export interface WatchResponse {
  info?: { sessionCount?: string };
  scene?: Scene;
  frame?: Frame;
  inputs?: Tick;
}
export interface CheckRigResponse {
  ok?: boolean;
  problems?: Problem[];
  slots?: string[];
  fixes?: { path?: string; code?: string; description?: string }[];
}
