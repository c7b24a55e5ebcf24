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

start().catch((error: unknown) => setText(byId('complaint'), messageOf(error)));
