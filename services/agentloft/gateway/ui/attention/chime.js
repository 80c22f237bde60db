const URGENT_HERTZ = [659, 880, 1047];
const CALM_HERTZ = [784, 587];
const NOTE_SECONDS = 0.11;

/** @type {AudioContext | undefined} */
let audio;

/** Before the first click or key, a browser would hold the notes back and play them all at that click. */
export function canChime() {
  return navigator.userActivation?.hasBeenActive !== false;
}

/** @param {boolean} isUrgent */
export function chime(isUrgent) {
  audio ??= new AudioContext();
  audio.resume();
  for (const [index, frequency] of (isUrgent ? URGENT_HERTZ : CALM_HERTZ).entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const end = start + 3 * NOTE_SECONDS;
    const note = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0.18, start).exponentialRampToValueAtTime(0.001, end);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(end);
  }
}
