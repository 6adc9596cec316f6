# Usage:
#   ansible-playbook -i HOSTS check.yml -e truth_binary=PATH -e truth_manifest=PATH
#   truth merge reports/*.json
- name: Check every host against one manifest
  hosts: all
  gather_facts: false
  vars:
    reports: "{{ playbook_dir }}/reports"
    folder: /opt/truth
  tasks:
    - name: Make the folder for reports
      delegate_to: localhost
      become: false
      run_once: true
      ansible.builtin.file: { path: "{{ reports }}", state: directory, mode: "0755" }

    # A host that cannot be reached keeps this empty report, which `truth merge` counts as ERROR.
    - name: Empty the last report
      delegate_to: localhost
      become: false
      ansible.builtin.copy: { dest: "{{ reports }}/{{ inventory_hostname }}.json", content: "", mode: "0644" }

    - name: Copy the program and the manifest
      ansible.builtin.copy: { src: "{{ item.src }}", dest: "{{ folder }}/{{ item.name }}", mode: "{{ item.mode }}" }
      loop:
        - { src: "{{ truth_binary }}", name: bin/, mode: "0755" }
        - { src: "{{ truth_manifest }}", name: truth.toml, mode: "0644" }

    - name: Run the check
      ansible.builtin.command: "{{ folder }}/bin/{{ truth_binary | basename }} check -m {{ folder }}/truth.toml --format json"
      register: check
      changed_when: false
      failed_when: check.rc not in [0, 1, 2]

    - name: Keep the report
      delegate_to: localhost
      become: false
      ansible.builtin.copy: { dest: "{{ reports }}/{{ inventory_hostname }}.json", content: "{{ check.stdout }}", mode: "0644" }
