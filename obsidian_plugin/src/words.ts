// Every sentence, in English and then Spanish.
import { getLanguage } from "obsidian";
import type anatomy from "../../vaultagent/core/anatomy.json";

export type Mood = keyof typeof anatomy.moods;

const MOODS: Record<Mood, readonly [string, string]> = {
  neutral: ["neutral", "neutro"],
  calm: ["calm", "tranquilo"],
  content: ["content", "contento"],
  cheerful: ["cheerful", "alegre"],
  curious: ["curious", "curioso"],
  confident: ["confident", "seguro"],
  irritable: ["irritable", "irritable"],
  uneasy: ["uneasy", "inquieto"],
  low: ["low", "decaído"],
  listless: ["listless", "apagado"],
};

// Values that the notes hold in English, whatever the language.
const SPANISH: Record<string, string | undefined> = {
  ...Object.fromEntries(Object.values(MOODS)),
  connection: "conexión",
  understanding: "comprensión",
  agency: "agencia",
  usefulness: "utilidad",
  care: "cuidado",
  rest: "descanso",
  newborn: "recién nacido",
  young: "joven",
  grown: "adulto",
  elder: "veterano",
  queued: "en cola",
  working: "en curso",
  waiting: "en espera",
  failed: "fallido",
};

const WORDS = {
  agent: ["Agent", "Agente"],
  show: ["Show the agent", "Mostrar el agente"],
  tank: ["Tank", "Pecera"],
  chat: ["Chat", "Chat"],
  workshop: ["Workshop", "Taller"],
  asleep: ["asleep", "dormido"],
  dormant: ["dormant", "en letargo"],
  pulse: ["last beat {time} ago", "último latido hace {time}"],
  stopped: ["Agent has no pulse", "Agente sin pulso"],
  noPulse: ["No pulse yet. Start the agent with vaultagent run.", "Aún no hay pulso. Arranca el agente con vaultagent run."],
  stalePulse: [
    "No pulse for {time}. The agent has stopped, is failing, or is not synced.",
    "Sin pulso desde hace {time}. El agente se ha parado, falla o no se ha sincronizado.",
  ],
  unread: [
    "{path} is missing or its properties cannot be read, so defaults are shown.",
    "Falta {path} o no se pueden leer sus propiedades, así que se muestran los valores por defecto.",
  ],
  wrong: ["Missing or out of range: {names}.", "Falta o está fuera de rango: {names}."],
  failed: ["That did not work: {reason}", "No ha funcionado: {reason}"],
  sent: ["Sent to the agent.", "Enviado al agente."],
  savedForLater: ["Saved. The agent will see to it when it runs.", "Guardado. El agente lo atenderá cuando arranque."],
  capture: ["Capture a link", "Capturar un enlace"],
  noLink: ["That has no link. It should start with https://.", "No hay ningún enlace. Debe empezar por https://."],
  task: ["New task", "Nuevo encargo"],
  seed: ["Plant a seed", "Plantar una semilla"],
  remember: ["Add a memory", "Añadir un recuerdo"],
  beat: ["Beat now", "Latir ahora"],
  sleep: ["Sleep now", "Dormir ahora"],
  sendNote: ["Send this note", "Enviar esta nota"],
  aboutNote: ["What do you make of this note?", "¿Qué te parece esta nota?"],
  canvas: ["Make a canvas of this source", "Crear un lienzo de esta fuente"],
  send: ["Send", "Enviar"],
  write: ["Write, or paste a link", "Escribe, o pega un enlace"],
  dictate: ["Dictate; press again to send", "Dictar; pulsa otra vez para enviar"],
  aloud: ["Read aloud", "Leer en voz alta"],
  pending: ["waiting for the agent…", "esperando al agente…"],
  noChat: ["Ask about your notes, set a reminder, or paste a link.", "Pregunta por tus notas, pon un recordatorio o pega un enlace."],
  diet: ["Diet", "Dieta"],
  noDiet: ["Capture a few links, and their topics will show here.", "Captura unos enlaces y aquí aparecerán sus temas."],
  machine: ["Its machine", "Su máquina"],
  noHost: ["Shown while the agent runs on this device.", "Se muestra mientras el agente corre en este dispositivo."],
  cpu: ["CPU", "CPU"],
  memory: ["memory", "memoria"],
  gpu: ["GPU", "GPU"],
  nothing: ["Nothing here.", "No hay nada."],
  proposals: ["Waiting for you", "Esperan tu respuesta"],
  approve: ["Approve", "Aprobar"],
  approved: ["Approved.", "Aprobada."],
  refuse: ["Refuse", "Rechazar"],
  needs: ["Needs", "Necesidades"],
  threshold: ["Below its mark, a need is urgent.", "Por debajo de su marca, una necesidad es urgente."],
  mood: ["Mood", "Ánimo"],
  pleasure: ["pleasure", "placer"],
  arousal: ["arousal", "activación"],
  dominance: ["dominance", "dominancia"],
  queue: ["Queue", "Cola"],
  retry: ["Try again", "Reintentar"],
  beats: ["Latest beats", "Últimos latidos"],
  coherence: ["Coherence", "Coherencia"],
  noCoherence: ["No beat has yet had both a pressure and a choice.", "Aún no ha habido un latido con presión y elección a la vez."],
  coherenceKey: [
    "Beats that answered the most pressing need, by day since {first}. The line is chance.",
    "Latidos que atendieron la necesidad más apremiante, por día desde {first}. La raya es el azar.",
  ],
  coherent: ["{day}: {share}; by chance {chance}", "{day}: {share}; por azar {chance}"],
  spend: ["Model and spend", "Modelo y gasto"],
  noSpend: ["No model has been called.", "No se ha llamado a ningún modelo."],
  calls: ["calls", "llamadas"],
  model: ["Model", "Modelo"],
  journal: ["Journal", "Diario"],
  intentions: ["Intentions", "Intenciones"],
  memories: ["Memories", "Recuerdos"],
  knowledge: ["What it knows of you", "Lo que sabe de ti"],
} as const;

export type Key = keyof typeof WORDS;

let chosen = "";

/** The agent's own `language`. Without one, it is Obsidian's. */
export function speak(setting: string): void {
  chosen = setting;
}

export function language(): "en" | "es" {
  return /^(es|spa)/i.test(chosen || getLanguage()) ? "es" : "en";
}

export function say(key: Key, values: Record<string, string> = {}): string {
  return WORDS[key][language() === "es" ? 1 : 0].replace(/\{(\w+)\}/g, (_, name: string) => values[name] ?? "");
}

export function named(name: string): string {
  const spanish = language() === "es" ? SPANISH[name] : undefined;
  return typeof spanish === "string" ? spanish : name.replace(/_/g, " ");
}

export function moodNamed(word: string): Mood | undefined {
  return (Object.keys(MOODS) as Mood[]).find((mood) => MOODS[mood].includes(word.toLowerCase()));
}
