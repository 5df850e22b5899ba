// Typing in an open list searches it. Dash puts the focus on the chosen option, where letters are lost.
(() => {
  const PAUSE_MS = 800;
  let typed = "";
  let typedAt = 0;

  // A short list has no search box, so the focus goes to the first option that fits.
  function jump(list, { key, timeStamp }) {
    typed = (timeStamp - typedAt < PAUSE_MS ? typed : "") + key.toLowerCase();
    typedAt = timeStamp;
    const options = [...list.querySelectorAll('[role="option"]')];
    const text = (option) => option.textContent.toLowerCase();
    const found = options.find((each) => text(each).startsWith(typed)) ?? options.find((each) => text(each).includes(` ${typed}`));
    found?.querySelector("input").focus();
  }

  document.addEventListener("keydown", (event) => {
    const list = document.querySelector(".dash-dropdown-content");
    // Space ticks the option that has the focus.
    if (!list || !/^\S$/u.test(event.key) || event.ctrlKey || event.metaKey) return;
    const box = list.querySelector(".dash-dropdown-search");
    if (box) box.focus();
    else jump(list, event);
  }, true);
})();
