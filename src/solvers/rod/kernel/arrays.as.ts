// The addresses of the arrays that the kernel works on. memory.ts sets them, and says what each holds.
export let figures: usize = 0;
export let properties: usize = 0;
export let restLength: usize = 0;
export let radius: usize = 0;
export let rodStart: usize = 0;
export let firstPartner: usize = 0;
export let lastPartner: usize = 0;

export let position: usize = 0;
export let velocity: usize = 0;
export let lastVelocity: usize = 0;
export let lastMove: usize = 0;
export let startFrames: usize = 0;
export let strains: usize = 0;

export let move: usize = 0;
export let coast: usize = 0;
export let points: usize = 0;
export let frames: usize = 0;
export let twist: usize = 0;
export let tension: usize = 0;
export let stretchTension: usize = 0;

export let searchedMove: usize = 0;
export let boxes: usize = 0;
export let balls: usize = 0;
export let extents: usize = 0;

export let segments: usize = 0;
export let diagonal: usize = 0;
export let vector: usize = 0;
