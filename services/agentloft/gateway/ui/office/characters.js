/** Everyone in the room, kept in step with the agents: who comes, who goes, who moves to the sofa. */

import { Character } from "./character.js";

/** @import { Role } from "./character.js" */
/** @import { Place } from "./plan.js" */
/** @import { Room } from "./room.js" */
/** @import { Group, Seating } from "./seating.js" */

export const PUFF_MS = 360;

export class Characters {
  /** In the order of their desks. @type {Map<string, Character>} */
  byKey = new Map();
  /** Gone from the agents, and still on their way to the door. @type {Character[]} */
  leavers = [];
  /** @type {{x: number, y: number, age: number}[]} */
  puffs = [];
  /** Who has each seat on the sofas. @type {(string | undefined)[]} */
  #loungers = [];
  /** @type {Room | null} */
  #room = null;

  get isMoving() {
    return (
      this.leavers.length + this.puffs.length > 0 || [...this.byKey.values()].some((character) => character.isWalking)
    );
  }

  /** @param {Group[]} groups @param {Seating} seating @param {Room} room @param {boolean} isAnimated */
  follow(groups, seating, room, isAnimated) {
    const before = this.#room;
    // At another scale, where someone was says nothing about where they are.
    const canWalkOn = isAnimated && before?.plan.measures.scale === room.plan.measures.scale;
    const isRearranged = room !== before;
    this.#room = room;
    if (!canWalkOn) [this.leavers, this.puffs] = [[], []];
    if (isRearranged) for (const leaver of this.leavers) leaver.leaveBy(room.decor.doorstep, room.floor);

    const roles = rolesOf(groups);
    const seats = seatsOf(seating, room);
    const sofas = this.#shareSofas(roles, room.plan.sofaSeats);
    const present = this.byKey;
    this.byKey = new Map();
    for (const [key, seat] of seats) {
      const role = /** @type {Role} */ (roles.get(key));
      const character = present.get(key) ?? new Character(key, role);
      const isNew = !present.delete(key);
      const place = sofas.get(key) ?? seat;
      this.byKey.set(key, Object.assign(character, { role, desk: seat }));
      if (!isAnimated || role.subagent) {
        character.sitAt(place);
        if (isAnimated && isNew) this.#puffAt(place);
      } else if (isNew) {
        this.leavers = this.leavers.filter((leaver) => leaver.key !== key);
        character.feet = room.decor.doorstep;
        character.walkTo(place, room.floor);
      } else if (isRearranged && !(canWalkOn && character.isWalking)) {
        character.sitAt(place);
      } else if (character.place !== place) {
        character.walkTo(place, room.floor);
      }
    }
    if (canWalkOn) for (const character of present.values()) this.#dismiss(character, room);
  }

  /** @param {number} elapsedMs */
  advance(elapsedMs) {
    for (const character of [...this.byKey.values(), ...this.leavers]) character.advance(elapsedMs);
    for (const puff of this.puffs) puff.age += elapsedMs;
    this.leavers = this.leavers.filter((leaver) => leaver.isWalking);
    this.puffs = this.puffs.filter((puff) => puff.age < PUFF_MS);
  }

  /** @param {Character} character @param {Room} room */
  #dismiss(character, room) {
    if (character.role.subagent && character.place) {
      this.#puffAt(character.place);
    } else {
      character.leaveBy(room.decor.doorstep, room.floor);
      this.leavers.push(character);
    }
  }

  /** @param {Place} place */
  #puffAt({ x, y }) {
    this.puffs.push({ x, y, age: 0 });
  }

  /**
   * First come, first seated; the rest have their coffee at their desks, as do a peer's agents, who keep to its area.
   * @param {Map<string, Role>} roles @param {Place[]} places
   */
  #shareSofas(roles, places) {
    const waiting = new Set(
      [...roles].flatMap(([key, { agent, subagent, peerName }]) =>
        agent.status === "waiting" && !subagent && peerName === null ? [key] : [],
      ),
    );
    const staying = places
      .map((_, seat) => this.#loungers[seat])
      .map((key) => (key && waiting.delete(key) ? key : null));
    const queue = [...waiting];
    this.#loungers = staying.map((key) => key ?? queue.shift());
    return new Map(this.#loungers.map((key, seat) => [key, places[seat]]));
  }
}

/** @param {Group[]} groups */
function rolesOf(groups) {
  /** @type {Map<string, Role>} */
  const roles = new Map();
  for (const { name, isPeer, agents } of groups) {
    const peerName = isPeer ? name : null;
    for (const agent of agents) {
      roles.set(agent.id, { agent, subagent: null, peerName });
      for (const subagent of agent.subagents)
        roles.set(`${agent.id}:${subagent.toolId}`, { agent, subagent, peerName });
    }
  }
  return roles;
}

/** The plan was made for seats of this very shape. @param {Seating} seating @param {Room} room */
function seatsOf({ zones }, { plan }) {
  /** @type {Map<string, Place>} */
  const seats = new Map();
  zones.forEach((zone, area) => {
    zone.bays.forEach(({ desk, poufs }, bay) => {
      const places = plan.areas[area].bays[bay];
      if (desk.holder !== null) seats.set(desk.holder, places.desk);
      poufs.forEach(({ holder }, pouf) => {
        if (holder !== null) seats.set(holder, places.poufs[pouf]);
      });
    });
  });
  return seats;
}
