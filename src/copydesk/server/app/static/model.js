// Another provider has other models, another key and another address.
document.addEventListener("change", ({ target }) => {
  if (target.name !== "provider") return;
  const [option] = target.selectedOptions;
  const [name, key, address] = ["name", "key", "base_url"].map((each) => target.form.elements.namedItem(each));
  key.dataset.kept ??= key.placeholder;
  name.value = option.defaultSelected ? name.defaultValue : option.dataset.example;
  address.value = option.defaultSelected ? address.defaultValue : "";
  key.placeholder = option.defaultSelected ? key.dataset.kept : "";
  key.value = "";
});
