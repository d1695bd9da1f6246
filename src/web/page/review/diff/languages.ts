import dockerfile from 'highlight.js/lib/languages/dockerfile';
import { common, createLowlight } from 'lowlight';

// This is a chunk of its own, which loads once the diff is on the screen.

export const lowlight = createLowlight({ ...common, dockerfile });
lowlight.registerAlias({ xml: ['vue', 'svelte', 'htm'] });
