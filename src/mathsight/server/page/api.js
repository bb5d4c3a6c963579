// Requests to the server, which asks for its token when it has one.

export const $ = (id) => document.getElementById(id);

let token = "";
const waiting = [];

$("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = $("token").value;
  $("unlock").hidden = true;
  waiting.splice(0).forEach((resume) => resume());
});

// Post a form or an object. Resolves to the response, or rejects with the server's reason.
export async function post(route, body) {
  const isForm = body instanceof FormData;
  const headers = isForm ? {} : { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const request = { method: "POST", headers, body: isForm ? body : JSON.stringify(body) };
  const response = await fetch(`v1/${route}`, request).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.status === 401) {
    $("unlock").hidden = false;
    $("token").select();
    await new Promise((resume) => waiting.push(resume));
    return post(route, body);
  }
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

// A source of checks, each of which holds until the next is taken: late responses are dropped.
export function turns() {
  let latest = 0;
  return () => {
    const mine = ++latest;
    return () => mine === latest;
  };
}

export function say(element, message, isProblem = false) {
  element.textContent = message && message[0].toUpperCase() + message.slice(1);
  element.classList.toggle("problem", isProblem);
}
