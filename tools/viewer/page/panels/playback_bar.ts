// Pause, step and scrub.
import type { Player } from '../sources/player';
import { el, fill, setText } from './dom';

export class PlaybackBar {
  private player: Player | undefined;
  private readonly toggle = el('button', {
    className: 'play',
    onclick: () => this.togglePlaying(),
  });
  private readonly scrubber = el('input', {
    type: 'range',
    min: '1',
    ariaLabel: 'Tick',
    oninput: () => this.goTo(() => this.scrubber.valueAsNumber),
  });
  private readonly counter = el('output', { ariaLabel: 'Position' });
  private readonly release = el(
    'button',
    {
      title: 'Let go of everything that you dragged, switched or played',
      onclick: () => this.player?.forgetInputs(),
    },
    'Undo my inputs',
  );

  constructor(private readonly host: HTMLElement) {
    fill(
      host,
      this.toggle,
      el('button', { ariaLabel: 'Step back', onclick: () => this.goTo((now) => now - 1) }, '‹'),
      el('button', { ariaLabel: 'Step', onclick: () => this.goTo((now) => now + 1) }, '›'),
      this.scrubber,
      this.counter,
      this.release,
    );
    // A button that was just clicked has the focus, and Space would press it again.
    const isOurs = ({ code, target }: KeyboardEvent): boolean =>
      code === 'Space' && (target === document.body || host.contains(target as Node));
    addEventListener('keydown', (event) => {
      if (!isOurs(event)) return;
      event.preventDefault();
      if (!event.repeat) this.togglePlaying();
    });
    addEventListener('keyup', (event) => {
      if (isOurs(event)) event.preventDefault();
    });
  }

  update(player = this.player): void {
    this.player = player;
    this.host.hidden = !player;
    if (!player) return;
    const { playing, position, timeline, hasInputs } = player;
    setText(this.toggle, playing ? 'Pause' : 'Play');
    setText(this.counter, `${position} / ${timeline.length}`);
    this.scrubber.max = String(timeline.length);
    this.scrubber.value = String(position);
    this.toggle.disabled = this.scrubber.disabled = timeline.length < 2;
    this.release.disabled = !hasInputs;
  }

  detach(): void {
    this.player = undefined;
    this.update();
  }

  private togglePlaying(): void {
    if (this.player && this.player.timeline.length > 1) this.player.playing = !this.player.playing;
    this.update();
  }

  private goTo(position: (now: number) => number): void {
    if (!this.player) return;
    this.player.playing = false;
    this.player.seek(position(this.player.position));
    this.update();
  }
}
