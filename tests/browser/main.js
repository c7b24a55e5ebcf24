// `run` puts these beside the files of tests/node, whose harness they use.
import './engine_test.js';
import './game_test.js';
import './import_test.js';
import './page_test.js';
import './replication_test.js';
