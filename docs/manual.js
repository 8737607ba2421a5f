// The search takes a leading hyphen to mean "without", so it would find no flag such as --fail-on.
document.addEventListener("input", ({target}) => {
  if (target.matches(".md-search__input") && /(^|\s)--\w/.test(target.value)) {
    target.value = target.value.replace(/(^|\s)--(?=\w)/g, "$1");
  }
});
