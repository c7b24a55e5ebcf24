// One process runs these, which saves loading gRPC for each file.
import './access_test.js';
import './bundle_test.js';
import './client_test.js';
import './columns_test.js';
import './example_test.js';
import './failover_test.js';
import './predictor_test.js';
import './replay_test.js';
import './scene_test.js';
import './three_test.js';
import './web_test.js';
