import fc from 'fast-check';

const PIECES = [
  ...'`\\[]()<>!*_~|$#@&:;/-+=.{}^% \n\r\t\u2028',
  ...['``', '```', '](', '![', '[[', ']]', '<!--', '-->', '1.', 'a', 'é', '1', 'x_y', ':smile:', '[^1]', '[ ] '],
  ...[
    '@bob',
    ' @bob ',
    ' Closes #1 ',
    'fixes team/app#1',
    ' !1',
    'GH-1',
    '&commat;bob',
    '&#64;bob',
    '&num;1',
    '[skip ci]',
  ],
  ...['http://forge.example/team/app/issues/1', 'www.forge.example', 'bob@forge.example', '<img src=x>', '[[x.png]]'],
  ...['![](x.png)', '[a](x`) @bob `', '[a]: x'],
];

/** Text made of whatever means something to markdown or to a forge. */
export const hostileText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12, size: 'max' })
  .map((pieces) => pieces.join(''));
