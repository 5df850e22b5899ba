// Dash makes a hidden input the tab stop of each dropdown, and leaves its file inputs unnamed.
// Screen readers would announce nothing for either.
new MutationObserver(() => {
  for (const decoy of document.querySelectorAll('.dash-dropdown-focus-target[tabindex="0"]')) {
    const button = decoy.nextElementSibling;
    decoy.tabIndex = -1;
    button.tabIndex = 0;
    button.setAttribute("aria-description", decoy.closest("label").firstChild.textContent);
  }
  for (const input of document.querySelectorAll('input[type="file"]:not([aria-label])')) {
    input.setAttribute("aria-label", input.parentElement.textContent);
  }
}).observe(document.body, { childList: true, subtree: true });
