version: 1
extends: []
description: Numbers that tie a person to their care.
rules:
  medical-record:
    kind: secret
    class: health
    description: A medical record, patient or prescription number.
    labels: [medical record number, medical record no, medical record, medical record id, mrn, patient id, patient number,
      patient identifier, chart number, hospital number, nhs number, nhs no, medical id, health id, prescription number,
      rx number, número de historia clínica, historia clínica, patientennummer, numéro de dossier médical, numéro de patient,
      número do prontuário, prontuário, cartella clinica, patiëntnummer, numer pacjenta, numer historii choroby, hasta numarası]
    entry: '{{id}}|\d+(?![\w.])'
    patterns: ['{{start}}MRN-?\d{5,12}{{end}}']
    examples:
      match: ['MRN: 00441927', 'under medical record number BH-00441927', {patient_id: P-88}]
      no_match: ['Update the medical record in 2024']
  insurance-number:
    kind: secret
    class: health
    description: An insurance policy, plan or beneficiary number.
    labels: [insurance number, insurance id, insurance no, policy number, policy no, beneficiary number, beneficiary id,
      health plan number, health plan id, health card number, medicare number, medicare id, medicaid number, medicaid id,
      claim number, número de póliza, número de afiliado, versichertennummer, versicherungsnummer, numéro de police,
      numéro d'assuré, carte vitale, número da apólice, cartão sus, tessera sanitaria, numero di polizza, polisnummer,
      numer polisy, nr polisy, poliçe numarası, poliçe no]
    examples:
      match: ['health plan beneficiary number is 1EG4-TE5-MK73', 'Policy No. HX-2204471']
      no_match: ['Have your policy number ready']
  gb-nhs:
    kind: secret
    class: health
    placeholder: MEDICAL_RECORD
    description: An NHS number.
    patterns: ['{{number-start}}\d{3}[ -]?\d{3}[ -]?\d{4}{{number-end}}']
    context: [nhs]
    validator: stdnum.gb.nhs
    examples: {match: ['943 476 5919 (NHS)'], no_match: ['order 9434765919']}
  biometric-id:
    kind: secret
    class: health
    description: A biometric identifier or template.
    labels: [biometric identifier, biometric id, biometric data, biometric template, fingerprint id, fingerprint template,
      face template, faceprint, voiceprint, iris scan, retina scan]
    examples:
      match: ['biometric identifier BIO-4410927315']
      no_match: ['Biometric data is sensitive']
