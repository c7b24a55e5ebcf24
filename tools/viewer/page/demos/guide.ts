// What the page adds to a demo's scenario: a few words, and controls of its own.
import type { World } from '../model/world';
import type { Framing } from '../scene/viewport';
import type { Player } from '../sources/player';

/** What a control reads, and what it changes. */
export interface DemoContext {
  world: World;
  player: Player;
}

export interface Slider {
  title: string;
  range: [number, number];
  whole?: boolean;
  get: (context: DemoContext) => number | undefined;
  set: (context: DemoContext, value: number) => void;
}
export interface Switch {
  title: string;
  isOn: (context: DemoContext) => boolean;
  turn: (context: DemoContext, on: boolean) => void;
}
export interface Button {
  title: string;
  text: string;
  press: (context: DemoContext) => void;
}
export type DemoWidget = Slider | Switch | Button;

export interface Guide {
  about: string;
  /** Shown under sessions' feet, by id. */
  captions?: Record<string, string>;
  camera: Framing;
  widgets: DemoWidget[];
  /** Called for each new frame. */
  follow?: (context: DemoContext) => void;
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
  isOn: (context) => Boolean(get(context)),
  turn: (context, on) => set(context, Number(on)),
});

/** On while the scenario has its way with what `slider` sets, which has the overrides `keys`. */
export const scripted = (title: string, keys: string[], slider: Slider): Switch => ({
  title,
  isOn: ({ player }) => !keys.some((key) => player.overrides.has(key)),
  turn: (context, on) => {
    if (on) for (const key of keys) context.player.overrides.remove(key);
    else slider.set(context, slider.get(context) ?? 0);
  },
});
