// Shows what a term means when it is clicked, tapped or chosen by keyboard.
document.addEventListener("click", ({ target }) => {
  const term = target.closest(".term");
  if (!term) return;
  const note = document.getElementById("meaning");
  note.togglePopover(true);
  note.textContent = term.dataset.meaning;
  const { left, top, bottom } = term.getBoundingClientRect();
  const fitsBelow = bottom + note.offsetHeight + 12 < innerHeight;
  note.style.left = `${scrollX + Math.max(8, Math.min(left, document.documentElement.clientWidth - note.offsetWidth - 8))}px`;
  note.style.top = `${scrollY + (fitsBelow ? bottom + 6 : top - note.offsetHeight - 6)}px`;
});
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("span.term") || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  event.target.click();
});
addEventListener("popstate", () => document.getElementById("meaning").togglePopover(false));
