// Starts the episode that localStorage names, at the width of a phone, with no time limit and no score on show.
if (location.protocol === "http:" && localStorage.episode) addEventListener("load", () => setTimeout(() => {
  if (!window.core) return;
  const { seed, ticked } = JSON.parse(localStorage.episode);
  document.head.insertAdjacentHTML("beforeend", `<meta name="viewport" content="width=160, user-scalable=no">
    <style>#reward-display, #click-canvas { display: none !important; }</style>`);
  core.EPISODE_MAX_TIME = 3600000;
  core.countdownTimer = () => {};
  const end = core.endEpisode;
  core.endEpisode = (...given) => {
    const before = WOB_EPISODE_ID;
    end(...given);
    if (WOB_EPISODE_ID > before) localStorage.rewards = JSON.stringify([...JSON.parse(localStorage.rewards), WOB_RAW_REWARD_GLOBAL]);
  };
  // An icon has no size until its picture for :hover has loaded, so a first tap on it would miss.
  const pictures = [...document.querySelectorAll("style")].flatMap((style) => style.textContent.match(/[^(]+-hover\.png/g) ?? []);
  window.loadedEarly = pictures.map((src) => Object.assign(new Image(), { src }));
  Math.seedrandom(seed);
  core.startEpisodeReal();
  for (const box of ticked ? document.querySelectorAll(ticked) : []) box.checked = true;
}));
