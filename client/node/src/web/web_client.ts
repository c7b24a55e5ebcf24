// The client of `sinewd --web`. It needs only fetch, so it runs in a browser too.
import type { MessageInitShape } from '@bufbuild/protobuf';

import type { SceneSchema } from '../generated/v1.js';
import { ServiceClient } from '../service_client.js';
import { WebScene } from './web_scene.js';
import { type WebClientOptions, WebTransport } from './web_transport.js';

/**
 * While its server is away, as in a drain, it sends a call again if that cannot apply twice: a read,
 * a Solve, or a tick that has a number.
 */
export class WebClient extends ServiceClient {
  /** `url` is that of the server's web port, or of a proxy's. Nothing is sent until the first call. */
  constructor(url: string, options: WebClientOptions = {}) {
    super(new WebTransport(url, options));
  }

  /** The scene is created by its first tick. It gets a random id if `description` has none. */
  openScene(description: MessageInitShape<typeof SceneSchema>): WebScene {
    return new WebScene(this, description);
  }
}
