// node serve.js FOLDER: serves its files on loopback, and prints the address. The benchmark itself blocks while it times.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';

const server = createServer(({ url }, response) =>
  readFile(join(process.argv[2], basename(url))).then(
    (content) => response.end(content),
    () => response.writeHead(404).end(),
  ),
).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
