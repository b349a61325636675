// Preloaded into Node: several of the packages listen on every interface, and have no option to stop that.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
const EVERY_INTERFACE = [undefined, null, "", "0.0.0.0", "::"];
const confined = (host) => (EVERY_INTERFACE.includes(host) ? "127.0.0.1" : host);

Server.prototype.listen = function (first, ...rest) {
  if (typeof first === "function") return listen.call(this, 0, confined(), first);
  if (first?.port !== undefined) return listen.call(this, { ...first, host: confined(first.host) }, ...rest);
  if (first !== undefined && Number.isNaN(Number(first))) return listen.call(this, first, ...rest); // not a port
  const host = typeof rest[0] === "string" ? rest.shift() : undefined;
  return listen.call(this, first ?? 0, confined(host), ...rest.filter((argument) => argument != null));
};
