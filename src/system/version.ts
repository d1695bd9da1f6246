// The build fills these in.
declare const KLIQUE_VERSION: string;
declare const KLIQUE_BUILD: string;

export const VERSION = KLIQUE_VERSION;
export const BUILD = KLIQUE_BUILD;
