// The page of `sinew view`. It solves nothing: every pose comes from the engine, over api/. A source
// in sources/ plays a scenario or watches a live scene, and turns each answer into a World, the
// immutable picture of one tick in model/. App hands the World to scene/ and gizmos/, which draw it
// with three.js, and to panels/, which show it in the DOM. A drag or a switch becomes an override,
// which the Player adds to each tick that it sends. A change to a rig or the ground is an edit, which
// the Project can undo and save. demos/ has the demos' own widgets.
import { fetchMenu, messageOf } from './api/http';
import { fetchSchema } from './api/schema';
import { App } from './app';
import { byId, setText } from './panels/dom';
import { startSourceMenu } from './panels/source_menu';

function startTabs(changed: () => void): void {
  const tabs = [...document.querySelectorAll<HTMLElement>('[role=tab]')];
  for (const tab of tabs) {
    tab.onclick = () => {
      for (const other of tabs) {
        other.ariaSelected = String(other === tab);
        byId(other.getAttribute('aria-controls') ?? '').hidden = other !== tab;
      }
      changed();
    };
  }
}

async function start(): Promise<void> {
  const [menu, schema] = await Promise.all([fetchMenu(), fetchSchema()]);
  const app = new App(menu, schema);
  startTabs(() => app.rigPanel.redraw());
  startSourceMenu(byId('source'), menu, (choice) => app.open(choice));
}

start().catch((error: unknown) => setText(byId('error'), messageOf(error)));
