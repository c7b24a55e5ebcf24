// What the page adds to a demo's scenario: a few words, and controls of its own.
import type { World } from '../model/world';
import type { Shot } from '../scene/stage';
import type { Player } from '../sources/player';

/** What a control reads, and what it changes. */
export interface Desk {
  world: World;
  player: Player;
}

export interface Slider {
  title: string;
  range: [number, number];
  whole?: boolean;
  get: (desk: Desk) => number | undefined;
  set: (desk: Desk, value: number) => void;
}
export interface Switch {
  title: string;
  isOn: (desk: Desk) => boolean;
  turn: (desk: Desk, on: boolean) => void;
}
export interface Button {
  title: string;
  text: string;
  press: (desk: Desk) => void;
}
export type Knob = Slider | Switch | Button;

export interface Guide {
  about: string;
  /** Shown under sessions' feet, by id. */
  captions?: Record<string, string>;
  camera: Shot;
  knobs: Knob[];
}

/** A parameter that every session shares. */
export const parameter = (name: string, range: [number, number]): Slider => ({
  title: name,
  range,
  get: ({ world }) => world.characters[0]?.inputs.parameters?.[name],
  set: ({ world, player }, value) => {
    for (const { id } of world.characters) player.overrides.setParameter(id, name, value);
  },
});

export const asSwitch = ({ title, get, set }: Slider): Switch => ({
  title,
  isOn: (desk) => Boolean(get(desk)),
  turn: (desk, on) => set(desk, Number(on)),
});

/** On while the scenario has its way with what `slider` sets, which has the overrides `keys`. */
export const scripted = (title: string, keys: string[], slider: Slider): Switch => ({
  title,
  isOn: ({ player }) => !keys.some((key) => player.overrides.has(key)),
  turn: (desk, on) => {
    if (on) for (const key of keys) desk.player.overrides.remove(key);
    else slider.set(desk, slider.get(desk) ?? 0);
  },
});
