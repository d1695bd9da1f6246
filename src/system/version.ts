// The build fills this in.
declare const KLIQUE_BUILD: string;

export const BUILD = KLIQUE_BUILD;
