// Plays each frame's samples end to end. A browser allows sound only after the player has pressed something.

const SAMPLE_RATE = 48000;
/** Seconds of sound kept in hand against late frames, and the most that may pile up before a frame's is dropped. */
const SOUND_LEAD = 0.05, MOST_SOUND_LEAD = 0.15;

function makeSpeaker() {
  let context, nextSample = 0;

  function wake() {
    if (!navigator.userActivation?.isActive && navigator.userActivation) return;
    context ??= new AudioContext({sampleRate: SAMPLE_RATE});
    if (context.state !== "running") context.resume();
  }
  for (const gesture of ["keydown", "pointerdown", "pointerup"]) addEventListener(gesture, wake, {capture: true});

  return {
    wake,
    /** Takes left and right in turn. */
    play(samples) {
      if (context?.state !== "running") return;
      const lead = nextSample / SAMPLE_RATE - context.currentTime, length = samples.length / 2;
      if (lead > MOST_SOUND_LEAD) return;
      // Starting on a whole sample keeps the joins inaudible.
      if (lead < 0.005) nextSample = Math.ceil((context.currentTime + SOUND_LEAD) * SAMPLE_RATE);
      const buffer = context.createBuffer(2, length, SAMPLE_RATE);
      for (const side of [0, 1]) {
        const channel = buffer.getChannelData(side);
        for (let at = 0; at < length; at++) channel[at] = samples[2 * at + side];
      }
      const source = new AudioBufferSourceNode(context, {buffer});
      source.connect(context.destination);
      source.start(nextSample / SAMPLE_RATE);
      nextSample += length;
    },
  };
}
