// Loaded into code-server, which has no option for this. On one machine, compressing each message is only work and delay.
import { type IncomingMessage, Server } from 'node:http';
import { EventEmitter } from 'node:events';

Server.prototype.emit = function (this: Server, event: string, ...args: unknown[]) {
  if (event === 'request' || event === 'upgrade') {
    const { headers } = args[0] as IncomingMessage;
    delete headers['accept-encoding'];
    delete headers['sec-websocket-extensions'];
  }
  return EventEmitter.prototype.emit.call(this, event, ...args);
};
