// Every stock and fund that can be searched for, ready for matching. Null if the server cannot give it.
window.loadDirectory = () =>
  fetch("/api/v1/securities?table=directory")
    .then((reply) => reply.json())
    .then((entries) => entries.map(matching.prepare))
    .catch(() => null);
