import { api, sentence } from "./ui.js";

const form = document.querySelector("form");
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await api("POST", "/session", { token: form.token.value });
    location.reload();
  } catch (error) {
    Object.assign(form.querySelector("[role=alert]"), { hidden: false, textContent: sentence(error.message) });
    form.token.select();
  }
});
