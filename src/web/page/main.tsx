import './style/tokens.css';
import './style/base.css';
import './style/shell.css';
import './style/parts.css';
import './style/lists.css';
import './style/run.css';
import './style/pane.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { stayConnected } from './connection.ts';
import { followAddress } from './router.ts';
import { takeKey } from './server.ts';

takeKey();
followAddress();
void stayConnected();
render(<App />, document.body);
