// Opens a post's recommendations on a click anywhere on it, and checks a file before it is sent.

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || target.closest("a, details") || String(getSelection())) return;
  const advice = target.closest(".post")?.querySelector("details");
  if (advice) advice.open = !advice.open;
});

const picker = document.querySelector("input[type=file]");
if (picker instanceof HTMLInputElement) {
  const zone = picker.closest(".drop");
  const check = () => {
    const most = Number(picker.dataset.maxBytes);
    const isTooLarge = (picker.files?.[0]?.size ?? 0) > most;
    picker.setCustomValidity(isTooLarge ? `This file has more than ${most >> 20} MB. Split it.` : "");
    return picker.reportValidity();
  };
  picker.addEventListener("change", check);
  zone?.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone?.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone?.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    picker.files = event instanceof DragEvent ? (event.dataTransfer?.files ?? null) : null;
    if (check()) picker.form?.requestSubmit();
  });
}
