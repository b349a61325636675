// Calls in both directions over anything that carries messages: the link to the server, and the sandbox's window.
export function rpc(send, handlers) {
  const waiting = new Map();
  let nextId = 0;
  return {
    call(method, params) {
      const reply = Promise.withResolvers();
      waiting.set(nextId, reply);
      send({ id: nextId++, method, params });
      return reply.promise;
    },
    async receive({ id, method, params, result, error }) {
      if (method) {
        try {
          send({ id, result: await handlers[method](params) });
        } catch (problem) {
          send({ id, error: problem?.message ?? String(problem) });
        }
      } else {
        error === undefined ? waiting.get(id)?.resolve(result) : waiting.get(id)?.reject(new Error(error));
        waiting.delete(id);
      }
    },
  };
}
