/** The playground's layout: one scrolling column on a phone, and two that fill the window on a desktop. */

import { css } from "lit";

export const layout = css`
  :host { display: flex; flex-direction: column; min-height: 100dvh; background: var(--page); }
  header { display: flex; align-items: center; gap: 2px; height: 52px; flex: none; padding: 0 var(--space-2) 0 var(--space-3); }
  header button { white-space: nowrap; }
  header nav button.quiet { color: var(--text); }
  header a.manual { border-radius: var(--radius); color: var(--text); font-size: var(--text-s); text-decoration: none; }
  header a.manual:hover { background: var(--accent-soft); }
  nav a.manual { align-self: center; padding: 5px 11px; font-weight: 500; line-height: 1.4; }
  h1 { display: flex; align-items: center; gap: var(--space-2); margin-right: var(--space-3); font-size: 17px; font-weight: 650; letter-spacing: -0.02em; }
  nav, header span { display: flex; gap: 2px; }
  header input.name[type="text"] { width: 0; flex: 0 1 280px; margin-left: var(--space-3); border-color: transparent; background: none; color: var(--muted); text-overflow: ellipsis; }
  header input.name[type="text"]:is(:hover, :focus) { border-color: var(--line); background: var(--surface); color: var(--text); }
  .saved { padding: 0 var(--space-2); color: var(--muted); font-size: var(--text-xs); }
  .share { margin: 0 var(--space-1); }
  .notice { display: flex; flex: none; align-items: center; gap: var(--space-2); margin: 0 var(--space-3) var(--space-2); padding: var(--space-1) var(--space-1) var(--space-1) var(--space-3); min-height: 36px; }
  .note.notice > * { margin: 0; }

  main, .column { display: flex; flex-direction: column; gap: var(--space-2); min-width: 0; }
  main { padding: 0 var(--space-2) var(--space-2); }
  .card { min-height: 0; overflow: hidden; border: 1px solid var(--line); border-radius: var(--radius-l); background: var(--surface); }
  .intro { display: grid; flex: none; gap: var(--space-2); padding: var(--space-3) var(--space-4); font-size: var(--text-s); }
  .intro h2 { font-size: var(--text-l); letter-spacing: -0.01em; }
  .intro .title { display: flex; align-items: center; margin: -2px -10px -4px 0; }
  .intro .toolbar { margin: 2px 0; }
  .source { --editor-height: 38dvh; }
  pp-stage { height: clamp(420px, 66dvh, 640px); }
  pp-tabs { min-height: 260px; }
  .splitter { display: none; }
  .drop { position: fixed; inset: var(--space-3); z-index: 10; display: grid; place-items: center; border: 2px dashed var(--accent); border-radius: var(--radius-l); background: var(--accent-soft); font-size: var(--text-xl); opacity: 0.94; pointer-events: none; }

  dialog { width: min(var(--width), 100vw - 16px); max-width: none; max-height: min(860px, 100dvh - 32px); padding: 0; border: 1px solid var(--line); border-radius: 14px; background: var(--surface); color: inherit; box-shadow: var(--shadow); --width: 1080px; }
  dialog.share-dialog { --width: 620px; }
  dialog.lessons-dialog, dialog.work-dialog { --width: 680px; }
  dialog::backdrop { background: rgb(12 14 20 / 0.45); }
  dialog > .bar { position: sticky; top: 0; z-index: 1; min-height: 56px; padding: 0 var(--space-3) 0 var(--space-5); background: var(--surface); }
  dialog h2 { font-size: var(--text-l); }
  dialog > :last-child { padding: 0 var(--space-5) var(--space-5); }

  @media (max-width: 759px) {
    header .wide, header input.name { display: none; }
    h1 { margin-right: var(--space-1); }
    header button:not(.icon) { padding-inline: 7px; }
    dialog > .bar { padding-left: var(--space-4); }
    dialog > :last-child { padding: 0 var(--space-4) var(--space-4); }
  }
  /* In one column the picture comes first, with the steps under it. A lesson speaks of its program first. */
  @media (max-width: 899px), (max-height: 559px) {
    .column { display: contents; }
    main:not(.lesson) .intro { order: -3; }
    main:not(.lesson) pp-stage { order: -2; }
    main:not(.lesson) .steps { order: -1; }
  }
  @media (max-width: 374px) {
    h1 span { position: absolute; clip-path: inset(50%); }
  }
  @media (min-width: 760px) {
    .narrow { display: none !important; }
  }
  @media (min-width: 900px) and (min-height: 560px) {
    :host { height: 100dvh; }
    main { flex: 1; flex-direction: row; gap: 0; min-height: 0; padding: 0 var(--space-3) var(--space-3); }
    .inputs { flex: 0 0 var(--left); gap: 10px; overflow-y: auto; }
    .inputs > * { flex: none; }
    /* The verdict grows downwards, so that the steps never move under the cursor. */
    .inputs > .source { --editor-height: 46dvh; }
    .inputs > .steps { flex-grow: 1; }
    .outputs { flex: 1; gap: 0; }
    .outputs pp-stage { flex: 0 1 var(--top); height: auto; min-height: 280px; }
    .outputs pp-tabs { flex: 1; min-height: 140px; }
    .splitter { display: block; flex: 0 0 10px; border-radius: 5px; outline-offset: -3px; touch-action: none; }
    .splitter.x { cursor: col-resize; }
    .splitter.y { cursor: row-resize; }
    .splitter:hover { background: var(--line); }
  }
`;
