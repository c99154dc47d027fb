addEventListener("click", async (/** @type {MouseEvent} */ event) => {
  const button = /** @type {Element} */ (event.target).closest("button.copy");
  if (!button) return;
  const source = /** @type {HTMLElement} */ (button.previousElementSibling);
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.innerText);
    button.textContent = "Copied";
  } catch {
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => { button.textContent = "Copy"; }, 2000);
});
