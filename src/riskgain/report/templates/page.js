// The contents stand open beside a wide page. On a narrow one they fold away once used.
const contents = document.querySelector("nav details");
const wide = matchMedia("(min-width: 78rem)");
const fold = () => { contents.open = wide.matches; };
wide.addEventListener("change", fold);
for (const link of contents.querySelectorAll("a")) link.addEventListener("click", fold);
fold();

// Whatever is wider than the screen says so.
const showCue = (box) => {
  box.previousElementSibling.hidden = box.scrollWidth <= box.clientWidth + 1;
};
const sizes = new ResizeObserver((changes) => {
  for (const change of changes) showCue(change.target.closest(".scroll"));
});
for (const box of document.querySelectorAll(".scroll")) {
  showCue(box);
  sizes.observe(box);
  sizes.observe(box.firstElementChild);
}
