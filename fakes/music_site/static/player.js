// Runs a song's code and schedules it on the Web Audio clock. The page has one player, and the sandbox another.
export const REFERENCE = [
  { name: "tempo", usage: "tempo(120)", about: "Sets the beats a minute, from 30 to 300. A beat is two steps." },
  {
    name: "play",
    usage: 'play("bd ~ sd hh", {bank: "Boom88"}) or play("c3 e3", {synth: "sine"})',
    about: "Loops samples, a bank's drums or a synth's notes, one a step. ~ is a rest.",
  },
  {
    name: "jev",
    usage: 'await jev("a warm kit?", {Dust77: "warm", Chrome90: "cold"})',
    about: "Jev picks one of the options. A new question is charged to the listener.",
  },
  { name: "log", usage: 'log("hello")', about: "Writes a line in the console panel." },
];

const AsyncFunction = (async () => {}).constructor;
const LOOKAHEAD_SECONDS = 0.15;
const TICK_MS = 40;
const LIGHTS = 8;
const SYNTHS = ["sine", "triangle", "square", "sawtooth"];

function frequency(note) {
  const [, letter, sharp, octave] = /^([a-g])(#?)([0-8])$/.exec(note) ?? [];
  if (!letter) throw new Error(`'${note}' is not a note, such as c3 or f#4.`);
  return 440 * 2 ** (("c d ef g a b".indexOf(letter) + sharp.length - 9) / 12 + (octave - 4));
}

export class Player {
  #audio;
  #timer;
  #turn = 0;

  // `host` has sample({name}), askJev({question, options}) and log({text}).
  constructor(element, place, host) {
    element.innerHTML = `
      <h2>${place}</h2><h3 class="title"></h3><div class="lights">${"<i></i>".repeat(LIGHTS)}</div>
      <pre class="code"></pre>
      <p class="meters">Step <b class="step"></b> · Samples loaded <b class="samples"></b></p>`;
    this.element = element;
    this.host = host;
    this.stop();
  }

  stop() {
    this.#turn++;
    clearInterval(this.#timer);
    this.#show({ title: "Nothing playing", code: "", step: 0, samples: "none" });
    this.element.dataset.state = "stopped";
  }

  async play({ title, code }) {
    this.stop();
    const turn = this.#turn;
    this.#audio ??= new AudioContext();
    const song = await this.#run(code);
    const names = new Set(song.tracks.flat().flatMap((event) => event?.sample ?? []));
    const load = async (name) => [name, await this.#audio.decodeAudioData(await this.host.sample({ name }))];
    const buffers = new Map(await Promise.all([...names].map(load)));
    await this.#audio.resume();
    if (turn !== this.#turn) throw new Error("The song was stopped while it loaded.");
    this.#show({ title, code, samples: [...buffers.keys()].sort().join(" ") || "none" });
    this.element.dataset.state = "playing";
    this.#schedule(song, buffers);
  }

  async #run(code) {
    const song = { bpm: 120, tracks: [] };
    const api = {
      tempo(bpm) {
        if (!(bpm >= 30 && bpm <= 300)) throw new Error(`The tempo ${bpm} is not from 30 to 300.`);
        song.bpm = bpm;
      },
      play(pattern, { bank, synth } = {}) {
        if (synth && !SYNTHS.includes(synth)) throw new Error(`'${synth}' is not a synth: ${SYNTHS.join(", ")}.`);
        const event = (word) => (synth ? { synth, hz: frequency(word) } : { sample: bank ? `${bank}_${word}` : word });
        song.tracks.push(pattern.trim().split(/\s+/).map((word) => (word === "~" ? null : event(word))));
      },
      jev: async (question, options) => (await this.host.askJev({ question, options })).answer,
      log: (text) => this.host.log({ text: String(text) }),
    };
    await new AsyncFunction(...Object.keys(api), code)(...Object.values(api));
    return song;
  }

  #schedule({ bpm, tracks }, buffers) {
    const seconds = 30 / bpm;
    const start = this.#audio.currentTime;
    let step = 0;
    const tick = () => {
      for (; start + step * seconds < this.#audio.currentTime + LOOKAHEAD_SECONDS; step++) {
        const events = tracks.flatMap((track) => track[step % track.length] ?? []);
        for (const event of events) this.#sound(event, buffers, start + step * seconds, seconds);
        this.#show({ step });
      }
    };
    tick();
    this.#timer = setInterval(tick, TICK_MS);
  }

  #sound({ sample, synth, hz }, buffers, time, seconds) {
    const source = synth
      ? new OscillatorNode(this.#audio, { type: synth, frequency: hz })
      : new AudioBufferSourceNode(this.#audio, { buffer: buffers.get(sample) });
    const volume = new GainNode(this.#audio, { gain: 0.4 });
    source.connect(volume).connect(this.#audio.destination);
    source.start(time);
    if (synth) {
      volume.gain.setValueAtTime(0.15, time).linearRampToValueAtTime(0, time + seconds);
      source.stop(time + seconds);
    }
  }

  #show(fields) {
    for (const [name, value] of Object.entries(fields)) this.element.querySelector(`.${name}`).textContent = value;
    this.element.querySelectorAll(".lights i").forEach((light, n) => {
      light.classList.toggle("on", n === fields.step % LIGHTS);
    });
  }
}
