// A card for the state machine and for each layer: what it is playing, and what else it could.
import type { Play, Playing, Rig } from 'sinew/v1';
import { statesOf } from '../model/animation';
import type { Character } from '../model/world';
import type { Bindings } from './bindings';
import { WEIGHT, choice, number, row } from './widgets';
import { el, fill, setText } from './dom';

const STATE_MACHINE = 'state machine';
/** The state machine cuts unless it is told otherwise. */
const FADE_SECONDS = 0.2;

export interface AnimationActions {
  /** By layer: the state that its chooser shows, which outlasts the card. */
  chosen: Map<string, string>;
  command(play: Play): void;
  setWeight(layer: string, weight: number): void;
}

function drawPlaying(rig: Rig, playing: Playing): HTMLElement {
  const { state, clip, seconds = 0, weight = 0, current } = playing;
  const length = rig.clips?.find(({ name }) => name === clip)?.seconds ?? 0;
  const line = el(
    'li',
    { className: current ? 'current' : '' },
    el('span', {}, state === clip ? state : `${state} · ${clip}`),
    el('small', {}, `${seconds.toFixed(2)} / ${length.toFixed(2)} s`),
    el('output', {}, weight.toFixed(2)),
  );
  line.style.setProperty('--weight', `${100 * weight}%`);
  return line;
}

/** `layer` is empty for the state machine. */
function drawLayer(
  rig: Rig,
  layer: string,
  bindings: Bindings<Character>,
  to: AnimationActions,
): Node {
  const title = layer || STATE_MACHINE;
  const weight = el('output', { ariaLabel: `${title} playing weight` });
  const list = el('ul', { className: 'playing', ariaLabel: `${title} clips` });
  bindings.follow(({ result }) => {
    const own = (result.playing ?? []).filter((one) => (one.layer ?? '') === layer);
    setText(weight, own.reduce((sum, one) => sum + (one.weight ?? 0), 0).toFixed(2));
    fill(list, ...own.map((one) => drawPlaying(rig, one)));
  });

  const states = statesOf(rig);
  let state = states.find((name) => name === to.chosen.get(layer)) ?? states[0];
  const send = (play: Play): void =>
    to.command({ layer, fadeSeconds: layer ? undefined : FADE_SECONDS, ...play });
  const chooser = choice(`${title} state`, states, (name) => {
    to.chosen.set(layer, name);
    send({ state: (state = name) });
  });
  chooser.show(state ?? '');
  const key = (text: string, name: string, onclick: () => void): HTMLElement =>
    el('button', { ariaLabel: `${name} ${title}`, title: name, onclick }, text);
  const ownWeight = (): HTMLElement =>
    bindings.bind(
      number(`${title} weight`, WEIGHT, (value) => to.setWeight(layer, value ?? 1)),
      ({ inputs }) => inputs.play?.find((play) => play.layer === layer)?.weight ?? 1,
    );
  return el(
    'section',
    { className: 'set layer' },
    el('div', { className: 'title' }, el('span', {}, title), weight),
    list,
    el(
      'div',
      { className: 'row' },
      chooser.element,
      key('Play', 'Play on', () => send({ state })),
      key('Once', 'Play once on', () => send({ state, once: true })),
      key('Stop', 'Stop', () => send({ stop: true })),
    ),
    layer !== '' && row('weight', "This session's own weight for the layer", ownWeight()),
  );
}

export function drawAnimation(
  rig: Rig,
  bindings: Bindings<Character>,
  to: AnimationActions,
): Node[] {
  if (!rig.clips) return [];
  const layers = ['', ...(rig.animator?.layers ?? []).map(({ name = '' }) => name)];
  return [el('h2', {}, 'Animation'), ...layers.map((layer) => drawLayer(rig, layer, bindings, to))];
}
