/** The office's elements: the canvas, the labels over it, and the frame in which they scroll if they must. */

import { build, h, render } from "../core/dom.js";
import { href } from "../core/router.js";
import { characterElement, sign } from "./labels.js";
import { t } from "./messages.js";
import { blank } from "./pixels.js";
import { stepByArrow, Tooltip } from "./pointing.js";

/** @import { Characters } from "./characters.js" */
/** @import { Host } from "./labels.js" */
/** @import { Room } from "./room.js" */
/** @import { Group } from "./seating.js" */

const FADE_MS = 280;

export class OfficeElements {
  pen = blank(1, 1);
  #frame = build(h("section.office"));
  #world = build(h("div.office-world"));
  #labels = build(h("div.office-labels", { onkeydown: stepByArrow }));
  #note = build(h("a.office-note", { href: href("list"), hidden: true }));
  #characters;
  #host;

  /** @param {HTMLElement} container @param {Characters} characters @param {Host} host */
  constructor(container, characters, host) {
    this.#characters = characters;
    this.#host = host;
    this.tooltip = new Tooltip(this.#frame, (key) => {
      const role = characters.byKey.get(key)?.role;
      return role ? host.details(role.agent, role.subagent, role.peerName) : [];
    });
    this.pen.canvas.ariaHidden = "true";
    this.#world.append(this.pen.canvas, this.#labels);
    this.#frame.append(build(h("div.office-scroller", null, this.#world)), this.#note, this.tooltip.element);
    container.append(this.#frame);
  }

  /** @param {Room} room @param {boolean} isAnimated */
  setRoom(room, isAnimated) {
    const { width, scale, fontSize, labelLines } = room.plan.measures;
    const { canvas } = this.pen;
    if (isAnimated) this.#fadeOut(canvas);
    Object.assign(canvas, { width, height: room.height });
    canvas.style.width = `${width * scale}px`;
    this.#world.style.setProperty("--pixel", `${scale}px`);
    this.#world.style.setProperty("--used-height", String(room.plan.usedHeight));
    this.#world.style.fontSize = `${fontSize}px`;
    this.#world.dataset.lines = String(labelLines);
  }

  /** @param {Room} room @param {Group[]} groups @param {number} peersLeftOut */
  label(room, groups, peersLeftOut) {
    const groupOf = new Map(groups.map((group) => [group.key, group]));
    const signs = room.plan.areas.map((area) => {
      const group = groupOf.get(area.zone.key);
      return group && sign(area, group);
    });
    const labels = [...this.#characters.byKey.values()].map((character) => characterElement(character, this.#host));
    render(this.#labels, signs, labels);
    this.#frame.ariaLabel = t("office");
    this.#note.toggleAttribute("hidden", peersLeftOut === 0);
    render(this.#note, peersLeftOut > 0 && t("peersLeftOut", { count: peersLeftOut }));
  }

  /** Says whether anyone is on the move, which tests and screenshots wait for. @param {boolean} isMoving */
  markMoving(isMoving) {
    this.#frame.toggleAttribute("data-moving", isMoving);
  }

  /** The old room melts into the new one. @param {HTMLCanvasElement} canvas */
  #fadeOut(canvas) {
    const old = blank(canvas.width, canvas.height);
    old.drawImage(canvas, 0, 0);
    old.canvas.style.width = canvas.style.width;
    old.canvas.ariaHidden = "true";
    canvas.after(old.canvas);
    const fade = old.canvas.animate({ opacity: [1, 0] }, FADE_MS);
    fade.onfinish = fade.oncancel = () => old.canvas.remove();
  }
}
