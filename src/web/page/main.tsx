import { render } from 'preact';
import { stayConnected } from './connection.ts';
import { takeKey } from './server.ts';
import { useReading } from './use-reading.ts';

function App() {
  return <pre>{JSON.stringify(useReading('home').data, null, 2)}</pre>;
}

takeKey();
void stayConnected();
render(<App />, document.body);
