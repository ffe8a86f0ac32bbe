// Two systems are compared by ear, so starting one player stops the others.
document.addEventListener("play", ({ target }) => {
  for (const audio of document.querySelectorAll("audio")) {
    if (audio !== target) audio.pause();
  }
}, true);
