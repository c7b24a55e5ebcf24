// Chooses what to show. The choice is kept in the address, as #file=NAME or #scene=ID.
import { type Menu, listScenes } from '../api/http';
import { el, fill } from './dom';

export type Choice = { file: string } | { scene: string };

const SCENE_POLL_MILLISECONDS = 2000;

const toHash = (choice: Choice): string => `#${new URLSearchParams(choice).toString()}`;

function currentChoice({ files, demos, server, scene }: Menu): Choice {
  const query = new URLSearchParams(location.hash.slice(1));
  const [file, id] = [query.get('file'), query.get('scene')];
  if (file !== null) return { file };
  if (server) return { scene: id ?? scene };
  return { file: files[0] ?? demos[0] ?? '' };
}

/** Lists the file first, and chooses it in place of the present one. */
export function moveChoiceTo(menu: Menu, file: string): void {
  menu.files = [...new Set([file, ...menu.files])];
  location.replace(toHash({ file }));
}

export function startSourceMenu(
  select: HTMLElement,
  menu: Menu,
  chosen: (choice: Choice) => void,
): void {
  let scenes: string[] = [];
  const group = (label: string, entries: [string, Choice][]): HTMLElement | false =>
    entries.length > 0 &&
    el(
      'optgroup',
      { label },
      ...entries.map(([text, choice]) =>
        el(
          'option',
          { value: toHash(choice), selected: toHash(choice) === toHash(currentChoice(menu)) },
          text,
        ),
      ),
    );
  const draw = (): void =>
    fill(
      select,
      group(
        'Files',
        menu.files.map((file) => [file.split('/').slice(-2).join('/'), { file }]),
      ),
      menu.server !== '' &&
        group(
          `Live on ${menu.server}`,
          [...new Set([menu.scene, ...scenes])].map((scene) => [
            scene || 'the first scene',
            { scene },
          ]),
        ),
      group(
        'Demos',
        menu.demos.map((file) => [file.replace(/^demo:/, '').replaceAll('_', ' '), { file }]),
      ),
    );
  const follow = (): void => {
    draw();
    chosen(currentChoice(menu));
  };
  const relist = async (): Promise<void> => {
    // The live view says why a server cannot be reached.
    const ids = (await listScenes().catch(() => undefined))?.scenes?.map(({ id }) => id) ?? [];
    if (JSON.stringify(ids) !== JSON.stringify(scenes)) {
      scenes = ids;
      draw();
    }
    setTimeout(() => void relist(), SCENE_POLL_MILLISECONDS);
  };

  select.oninput = () => {
    location.hash = (select as HTMLSelectElement).value;
  };
  addEventListener('hashchange', follow);
  follow();
  if (menu.server) void relist();
}
