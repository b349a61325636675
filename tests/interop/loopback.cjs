// Preloaded into Node: several of the packages listen on every interface, and have no option to stop that.
// Giving listen() a host would make it asynchronous, which their callers don't expect, so this wraps the bind itself.
const { Server } = require("node:net");

const bind = Server.prototype._listen2;
if (!bind) throw new Error(`loopback.cjs can't keep servers on loopback in Node.js ${process.version}`);

Server.prototype._listen2 = function (address, port, family, backlog, fd, ...rest) {
  const everywhere = typeof fd !== "number" && [undefined, null, "", "0.0.0.0", "::"].includes(address);
  return bind.call(this, ...(everywhere ? ["127.0.0.1", port, 4] : [address, port, family]), backlog, fd, ...rest);
};
